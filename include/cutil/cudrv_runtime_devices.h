/* What cutil_inline.h and helper_cuda.h ask the runtime. `exit_status` ends the program if a call fails.
 * Not for programs to include. */
#ifndef CUDRV_RUNTIME_DEVICES_H
#define CUDRV_RUNTIME_DEVICES_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "cudrv_console.h"
#include "cudrv_device_rank.h"

static __inline void cudrv_require(int exit_status, cudaError_t status, const char *what, const char *file,
                                   int line)
{
    if (status != cudaSuccess)
        cudrv_complain_of_runtime(exit_status, file, line, what, cudaGetErrorString(status), status);
}

static __inline int cudrv_runtime_attribute(int exit_status, int device, enum cudaDeviceAttr attribute)
{
    int value = 0;
    cudrv_require(exit_status, cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute",
                  __FILE__, __LINE__);
    return value;
}

/* With no GPU the answer is 0, and the caller's cudaSetDevice says what is wrong. */
static __inline int cudrv_runtime_fastest(int exit_status, bool for_graphics)
{
    int device, best = 0, count = 0;
    double best_rank = 0;
    cudaGetDeviceCount(&count);
    for (device = 0; device < count; ++device) {
#define CUDRV_ASK(name) cudrv_runtime_attribute(exit_status, device, cudaDevAttr##name)
        const double rank =
            cudrv_device_rank(CUDRV_ASK(ComputeCapabilityMajor), CUDRV_ASK(ComputeCapabilityMinor),
                              CUDRV_ASK(MultiProcessorCount), CUDRV_ASK(ClockRate));
        if (rank > best_rank && CUDRV_ASK(ComputeMode) != cudaComputeModeProhibited &&
            !(for_graphics && CUDRV_ASK(TccDriver))) {
            best = device;
            best_rank = rank;
        }
    }
    return best;
}

static __inline bool cudrv_runtime_is_capable(int exit_status, int major, int minor)
{
    int device = 0;
    cudrv_require(exit_status, cudaGetDevice(&device), "cudaGetDevice", __FILE__, __LINE__);
    return cudrv_is_capable(CUDRV_ASK(ComputeCapabilityMajor), CUDRV_ASK(ComputeCapabilityMinor), major,
                            minor);
#undef CUDRV_ASK
}

#endif
