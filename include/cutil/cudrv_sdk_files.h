/* The files, images and comparisons of helper_image.h and sdkHelper.h. C++, after sdkFindFilePath.
 * Not for programs to include. */
#ifndef CUDRV_SDK_FILES_H
#define CUDRV_SDK_FILES_H

#include <fstream>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

#include "cudrv_cut.h"
#include "cudrv_support.h"

inline bool cudrv_file_failed(const char *function, const char *name, const char *why)
{
    fprintf(stderr, "%s failed\n  cause: %s %s\n", function, name, why);
    return false;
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

/* The last argument asked to append, and never had an effect. */
template <class T, class S>
bool sdkWriteFile(const char *name, const T *data, unsigned count, S epsilon, bool verbose = false,
                  bool = false)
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

/* Gives data[block] a new buffer, with that block of the file. `*count` is in elements. */
template <class T>
bool sdkReadFileBlocks(const char *name, T **data, unsigned *count, unsigned block, unsigned block_size,
                       bool = false)
{
    std::ifstream file(name, std::ios::binary);
    T *const buffer = file.is_open() ? (T *)malloc(block_size) : NULL;
    if (!buffer)
        return cudrv_file_failed("sdkReadFileBlocks", name, "cannot be read");
    file.seekg((std::streamoff)block * block_size, std::ios::beg).read((char *)buffer, block_size);
    data[block] = buffer;
    *count = (unsigned)(file.gcount() / sizeof(T));
    return true;
}

CUDRV_HELPER void sdkDumpBin(const void *data, unsigned size, const char *name)
{
    std::ofstream file(name, std::ios::binary);
    if (!file.write((const char *)data, size).flush())
        cudrv_file_failed("sdkDumpBin", name, "cannot be written");
}

template <class T> bool cudrv_read_binary(const char *name, std::vector<T> &values)
{
    std::ifstream file(name, std::ios::binary);
    if (!file.is_open())
        return cudrv_file_failed("sdkCompareBin2Bin", name, "cannot be read");
    if (!values.empty() && !file.read((char *)&values[0], values.size() * sizeof(T)))
        return cudrv_file_failed("sdkCompareBin2Bin", name, "is shorter than the count given");
    return true;
}

/* `reference` is looked for as sdkFindFilePath does. */
template <class T>
bool cudrv_compare_binary(bool compare(const T *, const T *, unsigned, float, float), const char *name,
                          const char *reference, unsigned count, float epsilon, float threshold,
                          const char *program)
{
    std::vector<T> values(count), expected(count);
    char *const found = sdkFindFilePath(reference, program);
    const bool same = cudrv_read_binary(name, values) &&
                      cudrv_read_binary(found ? found : reference, expected) &&
                      (count == 0 || compare(&expected[0], &values[0], count, epsilon, threshold));
    free(found);
    puts(same ? "  OK" : "  FAILURE");
    return same;
}

CUDRV_HELPER bool sdkCompareBin2BinUint(const char *name, const char *reference, unsigned count,
                                        float epsilon, float threshold, const char *program)
{
    return cudrv_compare_binary<unsigned>(compareData<unsigned, float>, name, reference, count, epsilon,
                                          threshold, program);
}

CUDRV_HELPER bool sdkCompareBin2BinFloat(const char *name, const char *reference, unsigned count,
                                         float epsilon, float threshold, const char *program)
{
    return cudrv_compare_binary<float>(compareDataAsFloatThreshold<float, float>, name, reference, count,
                                       epsilon, threshold, program);
}

#endif
