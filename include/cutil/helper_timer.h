/* Stands in for the CUDA samples' helper_timer.h: timers. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_timer.h>)
#include_next <helper_timer.h>
#elif !defined(HELPER_TIMER_H) && !defined(COMMON_HELPER_TIMER_H_)
#define HELPER_TIMER_H
#define COMMON_HELPER_TIMER_H_

#include <ctime>
#include <vector>
#ifndef _WIN32
#include <sys/time.h>
#endif

#include "cudrv_sdk_timer.h"

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

#endif
