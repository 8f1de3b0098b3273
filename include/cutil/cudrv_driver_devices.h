/* What cutil_inline.h and helper_cuda_drvapi.h ask the driver. `exit_status` ends the program if a call
 * fails. Not for programs to include. */
#ifndef CUDRV_DRIVER_DEVICES_H
#define CUDRV_DRIVER_DEVICES_H

#include <cuda.h>
#include <cudrv.h>
#include <stdbool.h>

#include "cudrv_device_rank.h"

#define CUDRV_DEMAND(...) CUDRV_CHECK_((__VA_ARGS__), #__VA_ARGS__, exit_status)

static __inline int cudrv_driver_device_count(int exit_status)
{
    int count = 0;
    CUDRV_DEMAND(cuInit(0));
    CUDRV_DEMAND(cuDeviceGetCount(&count));
    return count;
}

static __inline CUdevice cudrv_driver_device(int exit_status, int ordinal)
{
    CUdevice device = 0;
    CUDRV_DEMAND(cuDeviceGet(&device, ordinal));
    return device;
}

static __inline int cudrv_driver_attribute(int exit_status, int ordinal, CUdevice_attribute attribute)
{
    const CUdevice device = cudrv_driver_device(exit_status, ordinal);
    int value = 0;
    CUDRV_DEMAND(cuDeviceGetAttribute(&value, attribute, device));
    return value;
}

#define CUDRV_ASK(name) cudrv_driver_attribute(exit_status, ordinal, CU_DEVICE_ATTRIBUTE_##name)

static __inline int cudrv_driver_fastest(int exit_status, bool for_graphics)
{
    int ordinal, best = 0, count = cudrv_driver_device_count(exit_status);
    double best_rank = 0;
    for (ordinal = 0; ordinal < count; ++ordinal) {
        const double rank =
            cudrv_device_rank(CUDRV_ASK(COMPUTE_CAPABILITY_MAJOR), CUDRV_ASK(COMPUTE_CAPABILITY_MINOR),
                              CUDRV_ASK(MULTIPROCESSOR_COUNT), CUDRV_ASK(CLOCK_RATE));
        if (rank > best_rank && !(for_graphics && CUDRV_ASK(TCC_DRIVER))) {
            best = ordinal;
            best_rank = rank;
        }
    }
    return best;
}

static __inline bool cudrv_driver_is_capable(int exit_status, int ordinal, int major, int minor)
{
    return cudrv_is_capable(CUDRV_ASK(COMPUTE_CAPABILITY_MAJOR), CUDRV_ASK(COMPUTE_CAPABILITY_MINOR), major,
                            minor);
}

#undef CUDRV_ASK
#undef CUDRV_DEMAND

#endif
