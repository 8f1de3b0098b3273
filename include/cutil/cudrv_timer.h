/* The timer class behind stopwatch.h and the sdk* timers. C++. Not for programs to include. */
#ifndef CUDRV_TIMER_H
#define CUDRV_TIMER_H

#include "cudrv_cut.h"

/* A view of a cutCreateTimer handle; times are in milliseconds. */
struct cudrv_timer {
    unsigned handle;

    void start() { cutStartTimer(handle); }
    void stop() { cutStopTimer(handle); }
    void reset() { cutResetTimer(handle); }
    float getTime() const { return cutGetTimerValue(handle); }
    float getAverageTime() const { return cutGetAverageTimerValue(handle); }
};

#endif
