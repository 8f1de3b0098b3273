/* Stands in for the sdkHelper.h of SDK 4.1 and 4.2: cutil's functions under newer names. C++. */
#ifndef SDK_HELPER_H
#define SDK_HELPER_H

#include <algorithm>
#include <assert.h>
#include <fstream>
#include <iostream>
#include <string.h>
#include <string>
#include <vector>

#include "cutil.h"
#include "cudrv_common.h"
#include "cudrv_sdk_options.h"
#include "cudrv_timer.h"

typedef cudrv_timer StopWatchInterface;

CUDRV_HELPER bool sdkCreateTimer(StopWatchInterface **timer)
{
    *timer = new StopWatchInterface();
    return cutCreateTimer(&(*timer)->handle);
}

CUDRV_HELPER bool sdkDeleteTimer(StopWatchInterface **timer)
{
    if (*timer)
        cutDeleteTimer((*timer)->handle);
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

CUDRV_HELPER char *sdkFindFilePath(const char *name, const char *program)
{
    char *path = cutFindFilePath(name, program);
    return path || !std::ifstream(name) ? path : strdup(name);
}

/* The SDK had templates, and programs may name the element type; overloads pick the function. */
#define CUDRV_SDK_FILE(suffix, T, ...)                                                                       \
    inline bool cudrv_read(const char *name, T **data, unsigned *count, bool verbose)                        \
    {                                                                                                        \
        return cutReadFile##suffix(name, data, count, verbose);                                              \
    }                                                                                                        \
    inline bool cudrv_write(const char *name, const T *data, unsigned count, double epsilon, bool verbose)   \
    {                                                                                                        \
        (void)epsilon;                                                                                       \
        return cutWriteFile##suffix(name, data, __VA_ARGS__, verbose);                                       \
    }
CUDRV_SDK_FILE(f, float, count, (float)epsilon)
CUDRV_SDK_FILE(d, double, count, epsilon)
CUDRV_SDK_FILE(i, int, count)
CUDRV_SDK_FILE(ui, unsigned, count)
CUDRV_SDK_FILE(b, char, count)
CUDRV_SDK_FILE(ub, unsigned char, count)
#undef CUDRV_SDK_FILE

#define CUDRV_SDK_IMAGE(suffix, T)                                                                           \
    inline bool cudrv_load_pgm(const char *name, T **data, unsigned *width, unsigned *height)                \
    {                                                                                                        \
        return cutLoadPGM##suffix(name, data, width, height);                                                \
    }                                                                                                        \
    inline bool cudrv_save_pgm(const char *name, T *data, unsigned width, unsigned height)                   \
    {                                                                                                        \
        return cutSavePGM##suffix(name, data, width, height);                                                \
    }
CUDRV_SDK_IMAGE(ub, unsigned char)
CUDRV_SDK_IMAGE(s, unsigned short)
CUDRV_SDK_IMAGE(i, unsigned)
CUDRV_SDK_IMAGE(f, float)
#undef CUDRV_SDK_IMAGE

template <class T> bool sdkReadFile(const char *name, T **data, unsigned *count, bool verbose = false)
{
    return cudrv_read(name, data, count, verbose);
}

template <class T, class S>
bool sdkWriteFile(const char *name, const T *data, unsigned count, S epsilon, bool verbose = false)
{
    return cudrv_write(name, data, count, epsilon, verbose);
}

template <class T> bool sdkLoadPGM(const char *name, T **data, unsigned *width, unsigned *height)
{
    return cudrv_load_pgm(name, data, width, height);
}

template <class T> bool sdkSavePGM(const char *name, T *data, unsigned width, unsigned height)
{
    return cudrv_save_pgm(name, data, width, height);
}

template <class T> bool sdkLoadPPM4(const char *name, T **data, unsigned *width, unsigned *height)
{
    return cutLoadPPM4ub(name, (unsigned char **)data, width, height);
}

#define sdkLoadPPMub cutLoadPPMub
#define sdkLoadPPM4ub cutLoadPPM4ub
#define sdkSavePPM4ub cutSavePPM4ub
#define sdkComparePPM cutComparePPM
#define sdkComparePGM cutComparePPM
#define sdkCompareL2fe cutCompareL2fe

/* `threshold` is the fraction of elements that may differ by more than `epsilon`; 0 allows none. */
template <class T, class S>
bool compareData(const T *reference, const T *data, unsigned count, S epsilon, float threshold)
{
    unsigned mismatches = 0;
    for (unsigned i = 0; i < count; ++i)
        mismatches += !(fabs((double)reference[i] - (double)data[i]) <= epsilon);
    return mismatches == 0 || mismatches < count * threshold;
}

#endif
