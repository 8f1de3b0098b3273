/* Stands in for the sdkHelper.h of SDK 4.1 and 4.2: cutil's functions under newer names. C++. */
#ifndef SDK_HELPER_H
#define SDK_HELPER_H

#include <algorithm>
#include <assert.h>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string.h>
#include <string>
#include <vector>

#include "cutil.h"
#include "cudrv_common.h"
#include "cudrv_sdk_options.h"
#include "cudrv_timer.h"

/* A class, because programs declare it ahead. */
class StopWatchInterface : public cudrv_timer
{
};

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

/* By another name, because shrUtils.h would take MASTER and its kin from the program. */
extern "C" char *cudrv_find_in_sdk_tree(const char *name, const char *program) __asm__("shrFindFilePath");

CUDRV_HELPER char *sdkFindFilePath(const char *name, const char *program)
{
    char *path = std::ifstream(name) ? strdup(name) : cudrv_find_in_sdk_tree(name, program);
    return path ? path : cutFindFilePath(name, program);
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

#define CUDRV_SDK_IMAGE(name, ...)                                                                           \
    CUDRV_HELPER bool sdk##name(const char *path, __VA_ARGS__)                                               \
    {                                                                                                        \
        return cut##name(path, data, width, height);                                                         \
    }
CUDRV_SDK_IMAGE(LoadPPMub, unsigned char **data, unsigned *width, unsigned *height)
CUDRV_SDK_IMAGE(LoadPPM4ub, unsigned char **data, unsigned *width, unsigned *height)
CUDRV_SDK_IMAGE(SavePPM4ub, unsigned char *data, unsigned width, unsigned height)
#undef CUDRV_SDK_IMAGE

CUDRV_HELPER bool sdkCompareL2fe(const float *reference, const float *data, unsigned count, float epsilon)
{
    return cutCompareL2fe(reference, data, count, epsilon);
}

/* `threshold` is the fraction of elements that may differ by more than `epsilon`; 0 allows none. */
template <class T, class S>
bool compareData(const T *reference, const T *data, unsigned count, S epsilon, float threshold)
{
    unsigned mismatches = 0;
    for (unsigned i = 0; i < count; ++i)
        mismatches += !(fabs((double)reference[i] - (double)data[i]) <= epsilon);
    return mismatches == 0 || mismatches < count * threshold;
}

/* The bound is excluded here, and at least 0.001. */
template <class T, class S>
bool compareDataAsFloatThreshold(const T *reference, const T *data, unsigned count, S epsilon,
                                 float threshold)
{
    return compareData(reference, data, count, nextafter(fmaxf(epsilon, 1e-3f), 0.0), threshold);
}

/* Unlike cutComparePPM, it allows a difference of `epsilon` itself. Samples are whole numbers. */
CUDRV_HELPER bool sdkComparePPM(const char *image, const char *reference, float epsilon, float threshold,
                                bool verbose = false)
{
    return cutComparePPM(image, reference, floorf(epsilon) + 1, threshold, verbose);
}

CUDRV_HELPER bool sdkComparePGM(const char *image, const char *reference, float epsilon, float threshold,
                                bool verbose = false)
{
    return sdkComparePPM(image, reference, epsilon, threshold, verbose);
}

#endif
