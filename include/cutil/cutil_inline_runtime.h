/* Stands in for the runtime half of the SDK's cutil_inline.h. C or C++. */
#ifndef _CUTIL_INLINE_FUNCTIONS_RUNTIME_H_
#define _CUTIL_INLINE_FUNCTIONS_RUNTIME_H_

#include <cuda_runtime_api.h>
#include <string.h>

/* Programs got these two from here. One that uses neither needs neither installed. */
#if __has_include(<cufft.h>)
#define CUDRV_CUFFT_IF_INSTALLED
#include <cufft.h>
#undef CUDRV_CUFFT_IF_INSTALLED
#include "bridge/cufft.h"
#endif
#if __has_include(<curand.h>)
#include <curand.h>
#endif

#include "bridge/runtime.h"
#include "cutil.h"
#include "cudrv_common.h"
#include "cudrv_devices.h"
#include "cudrv_runtime_devices.h"

static __inline void cudrv_check_runtime(cudaError_t status, const char *what, const char *file, int line)
{
    cudrv_require(CUDRV_EXIT_INLINE, status, what, file, line);
}

static __inline void cudrv_check_code(int code, int success, int exit_status, const char *what,
                                      const char *why, const char *file, int line)
{
    if (code != success)
        cudrv_complain(exit_status, file, line, what, why, code);
}

#define cutilSafeCall(...) cudrv_check_runtime((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define cutilSafeCallNoSync cutilSafeCall
#define cutilSafeThreadSync() cutilSafeCall(cudaDeviceSynchronize())
#define cutilCheckMsg(message) cudrv_check_runtime(cudaGetLastError(), message, __FILE__, __LINE__)
#define cutilCheckMsgAndSync(message) cutilCudaCheckCtxLost(message, __FILE__, __LINE__)
#define cufftSafeCall(...)                                                                                   \
    cudrv_check_code((__VA_ARGS__), 0, CUDRV_EXIT_INLINE, #__VA_ARGS__, "cuFFT error", __FILE__, __LINE__)
#define curandSafeCall(...)                                                                                  \
    cudrv_check_code((__VA_ARGS__), 0, CUDRV_EXIT_INLINE, #__VA_ARGS__, "cuRAND error", __FILE__, __LINE__)
#define cutilCheckError(...)                                                                                 \
    cudrv_check_code((__VA_ARGS__), CUTTrue, CUDRV_EXIT_INLINE, #__VA_ARGS__, "did not return CUTTrue",      \
                     __FILE__, __LINE__)
#define cutilSafeMalloc(...)                                                                                 \
    cudrv_check_code(!!(__VA_ARGS__), 1, CUDRV_EXIT_INLINE, #__VA_ARGS__, "out of host memory", __FILE__,    \
                     __LINE__)
#define cutilCondition(...)                                                                                  \
    cudrv_check_code(!!(__VA_ARGS__), 1, CUDRV_EXIT_MACRO, #__VA_ARGS__, "does not hold", __FILE__, __LINE__)
#define cutilExit(argc, argv) cudrv_exit(argc, (const char *const *)(argv))

#ifndef FPRINTF
#define FPRINTF(arguments) fprintf arguments
#endif

CUDRV_HELPER void cutilCudaCheckCtxLost(const char *message, const char *file, int line)
{
    cudrv_check_runtime(cudaGetLastError(), message, file, line);
    cudrv_check_runtime(cudaDeviceSynchronize(), message, file, line);
}

CUDRV_HELPER cudaError_t cutilDeviceSynchronize(void)
{
    return cudaDeviceSynchronize();
}

CUDRV_HELPER cudaError_t cutilDeviceReset(void)
{
    return cudaDeviceReset();
}

CUDRV_HELPER int _ConvertSMVer2Cores_local(int major, int minor)
{
    return cutCoresPerSM(major, minor);
}

static __inline int cudrv_runtime_device_count(void)
{
    int count = 0;
    cutilSafeCall(cudaGetDeviceCount(&count));
    return count;
}

static __inline void cudrv_runtime_select(int argc, char **argv, int device)
{
    struct cudaDeviceProp prop;
    cutilSafeCall(cudaGetDeviceProperties(&prop, device));
    cudrv_announce_device(stdout, argc, (const char *const *)argv, device, prop.name);
    cutilSafeCall(cudaSetDevice(device));
}

CUDRV_HELPER int cutGetMaxGflopsDeviceId(void)
{
    return cudrv_runtime_fastest(CUDRV_EXIT_INLINE, false);
}

CUDRV_HELPER int cutGetMaxGflopsGraphicsDeviceId(void)
{
    return cudrv_runtime_fastest(CUDRV_EXIT_INLINE, true);
}

/* Selects and returns N of -device=N; returns it negated if there is no such device. */
CUDRV_HELPER int cutilDeviceInit(int argc, char **argv)
{
    const int device = cudrv_checked_device(argc, (const char *const *)argv, cudrv_runtime_device_count());
    if (device >= 0)
        cudrv_runtime_select(argc, argv, device);
    return device;
}

CUDRV_HELPER int cutilChooseCudaDevice(int argc, char **argv)
{
    int device;
    if (cudrv_has_option(argc, (const char *const *)argv, "device")) {
        device = cutilDeviceInit(argc, argv);
    } else {
        device = cutGetMaxGflopsDeviceId();
        cudrv_runtime_select(argc, argv, device);
    }
    if (device < 0)
        exit(EXIT_SUCCESS); /* The SDK counted it as a waiver. */
    return device;
}

CUDRV_HELPER bool cutilCudaCapabilities(int major, int minor)
{
    return cudrv_runtime_is_capable(CUDRV_EXIT_INLINE, major, minor);
}

#ifdef __cplusplus
/* The form of SDK 4.0 and 4.1. */
CUDRV_HELPER bool cutilCudaCapabilities(int major, int minor, int, char **)
{
    return cutilCudaCapabilities(major, minor);
}

/* What the SDK's macros called. Programs built macros of their own on these two. */
CUDRV_HELPER void __cudaSafeCall(cudaError_t status, const char *file, int line)
{
    cudrv_check_runtime(status, "runtime call", file, line);
}

CUDRV_HELPER void __cutilCheckMsg(const char *message, const char *file, int line)
{
    cudrv_check_runtime(cudaGetLastError(), message, file, line);
}
#endif

#endif
