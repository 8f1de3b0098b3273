/* The timers of helper_timer.h and sdkHelper.h. C++. Not for programs to include. */
#ifndef CUDRV_SDK_TIMER_H
#define CUDRV_SDK_TIMER_H

#include <stddef.h>

#include "cudrv_support.h"
#include "cudrv_timer.h"

/* A class, because programs declare it ahead. */
class StopWatchInterface : public cudrv_timer
{
public:
    StopWatchInterface() : cudrv_timer() { cutCreateTimer(&handle); }
    virtual ~StopWatchInterface() { cutDeleteTimer(handle); }

private:
    StopWatchInterface(const StopWatchInterface &);
    void operator=(const StopWatchInterface &);
};
typedef StopWatchInterface StopWatchLinux, StopWatchWin;

CUDRV_HELPER bool sdkCreateTimer(StopWatchInterface **timer)
{
    *timer = new StopWatchInterface();
    return (*timer)->handle != 0;
}

CUDRV_HELPER bool sdkDeleteTimer(StopWatchInterface **timer)
{
    delete *timer;
    *timer = NULL;
    return true;
}

/* Programs call these on a timer that they have not created yet. */
#define CUDRV_SDK_TIMER(Result, name, if_none)                                                               \
    CUDRV_HELPER Result sdk##name(StopWatchInterface **timer)                                                \
    {                                                                                                        \
        return *timer ? (Result)cut##name((*timer)->handle) : if_none;                                       \
    }
CUDRV_SDK_TIMER(bool, StartTimer, true)
CUDRV_SDK_TIMER(bool, StopTimer, true)
CUDRV_SDK_TIMER(bool, ResetTimer, true)
CUDRV_SDK_TIMER(float, GetTimerValue, 0.0f)
CUDRV_SDK_TIMER(float, GetAverageTimerValue, 0.0f)
#undef CUDRV_SDK_TIMER

#endif
