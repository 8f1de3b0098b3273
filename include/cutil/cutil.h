/* Stands in for the SDK's cutil.h: its functions, and its upper-case macros.
 *
 * It needs no CUDA header; a macro that calls CUDA needs one where it is used. As in the SDK the
 * macros are blocks, so the semicolon after one is optional. The guard is the SDK's too: of this
 * file and a program's own copy, the first one read wins. */
#ifndef _CUTIL_H_
#define _CUTIL_H_
#define CUDRV_CUTIL_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#if defined(CUDRV_SDK1) && __has_include(<driver_types.h>)
#include <cuda_runtime.h>
#endif

#include "bridge/language.h"
#include "cudrv_cutil_functions.h"
#include "cudrv_defaults.h"
#include "cudrv_devices.h"

/* The shims bring the bridges, but not if the toolkit's directory is ahead of ours on the path.
 * An older CUDA_VERSION is that of a program's own declarations of the driver. */
#if defined(CUDA_VERSION) && CUDA_VERSION >= 11000
#include "bridge/driver.h"
#include "cudrv_driver_checks.h"
#endif
#ifdef __CUDA_RUNTIME_API_H__
#include "bridge/runtime.h"
#endif

#define CUTIL_API
#define DLL_MAPPING

CUDRV_FILE_DEFAULTS(CUTBoolean, cut)
#ifdef __cplusplus
extern "C" CUTBoolean cutComparePPM(const char *, const char *, float, float, bool verbose = false);
#else
#define cutComparePPM(...) cutComparePPM(CUDRV_FIRST_5(__VA_ARGS__, false, 0))
#define cutReadFilef(...) cutReadFilef(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutReadFiled(...) cutReadFiled(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutReadFilei(...) cutReadFilei(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutReadFileui(...) cutReadFileui(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutReadFileb(...) cutReadFileb(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutReadFileub(...) cutReadFileub(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutWriteFilef(...) cutWriteFilef(CUDRV_FIRST_5(__VA_ARGS__, false, 0))
#define cutWriteFiled(...) cutWriteFiled(CUDRV_FIRST_5(__VA_ARGS__, false, 0))
#define cutWriteFilei(...) cutWriteFilei(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutWriteFileui(...) cutWriteFileui(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutWriteFileb(...) cutWriteFileb(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define cutWriteFileub(...) cutWriteFileub(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#endif

#define CUT_BANK_CHECKER(array, index) array[index]

#define CUDRV_REQUIRE(condition, what, why)                                                                  \
    {                                                                                                        \
        if (!(condition))                                                                                    \
            cudrv_complain(CUDRV_EXIT_MACRO, __FILE__, __LINE__, what, why, 0);                              \
    }
#define CUT_CONDITION(...) CUDRV_REQUIRE((__VA_ARGS__), #__VA_ARGS__, "does not hold")

#define CUDRV_CODE_BLOCK(why, what, ...)                                                                     \
    {                                                                                                        \
        const int cudrv_status = __VA_ARGS__;                                                                \
        if (cudrv_status != 0)                                                                               \
            cudrv_complain(CUDRV_EXIT_MACRO, __FILE__, __LINE__, what, why, cudrv_status);                   \
    }

#define CUT_EXIT(argc, argv) cudrv_exit(argc, (const char *const *)(argv));

/* The runtime API. */

#define CUDRV_RUNTIME_BLOCK(exit_status, what, ...)                                                          \
    {                                                                                                        \
        const cudaError_t cudrv_status = __VA_ARGS__;                                                        \
        if (cudrv_status != cudaSuccess)                                                                     \
            cudrv_complain_of_runtime(exit_status, __FILE__, __LINE__, what,                                 \
                                      cudaGetErrorString(cudrv_status), cudrv_status);                       \
    }
#define CUDRV_RUNTIME_CHECK(...) CUDRV_RUNTIME_BLOCK(CUDRV_EXIT_MACRO, #__VA_ARGS__, __VA_ARGS__)
#define CUDA_SAFE_THREAD_SYNC()                                                                              \
    CUDRV_RUNTIME_BLOCK(CUDRV_CARRY_ON, "cudaDeviceSynchronize()", cudaDeviceSynchronize())
#define CUT_DEVICE_SYNCHRONIZE() cudaDeviceSynchronize();
#define CUT_DEVICE_RESET() cudaDeviceReset();

#define CUDA_CHECK_CTX_LOST(message)                                                                         \
    {                                                                                                        \
        CUDRV_RUNTIME_BLOCK(CUDRV_EXIT_MACRO, message, cudaGetLastError())                                   \
        CUDRV_RUNTIME_BLOCK(CUDRV_EXIT_MACRO, message, cudaDeviceSynchronize())                              \
    }

/* CUT_DEVICE_INIT(argc, argv), or as in CUDA 1 with no arguments. */
#define CUT_DEVICE_INIT(...)                                                                                 \
    CUDRV_EXPAND(CUDRV_THIRD(__VA_ARGS__, CUDRV_DEVICE_INIT, CUDRV_DEVICE_INIT_BARE, 0)(__VA_ARGS__))
#define CUDRV_DEVICE_INIT_BARE() CUDRV_DEVICE_INIT(0, NULL)
#define CUDRV_DEVICE_INIT(argc, argv)                                                                        \
    {                                                                                                        \
        int cudrv_count = 0, cudrv_device;                                                                   \
        struct cudaDeviceProp cudrv_prop;                                                                    \
        CUDRV_RUNTIME_CHECK(cudaGetDeviceCount(&cudrv_count))                                                \
        cudrv_device = cudrv_clamped_device(argc, (const char *const *)(argv), cudrv_count);                 \
        CUDRV_RUNTIME_CHECK(cudaGetDeviceProperties(&cudrv_prop, cudrv_device))                              \
        cudrv_announce_device(stderr, argc, (const char *const *)(argv), cudrv_device, cudrv_prop.name);     \
        CUDRV_RUNTIME_CHECK(cudaSetDevice(cudrv_device))                                                     \
    }

/* CUDA 1 again. It leaves the choice of device to the program. */
#define CUT_CHECK_DEVICE()                                                                                   \
    {                                                                                                        \
        int cudrv_count = 0;                                                                                 \
        CUDRV_RUNTIME_CHECK(cudaGetDeviceCount(&cudrv_count))                                                \
    }

/* The driver API. */

/* Until cudrv_driver_checks.h replaces it, this can give no more than the number. */
#ifndef CUDRV_DRIVER_BLOCK
#define CUDRV_DRIVER_BLOCK(what, ...) CUDRV_CODE_BLOCK("driver error", what, __VA_ARGS__)
#endif
#define CUDRV_DRIVER_CHECK(...) CUDRV_DRIVER_BLOCK(#__VA_ARGS__, __VA_ARGS__)
#define CU_SAFE_CTX_SYNC() CUDRV_DRIVER_CHECK(cuCtxSynchronize())
#define CU_CHECK_CTX_LOST(message) CUDRV_DRIVER_BLOCK(message, cuCtxSynchronize())

/* CUT_DEVICE_INIT_DRV(device, argc, argv), or as in CUDA 1 with the device alone. */
#define CUT_DEVICE_INIT_DRV(...) CUDRV_EXPAND(CUDRV_DEVICE_INIT_DRV(__VA_ARGS__, 0, NULL, 0))
#define CUDRV_DEVICE_INIT_DRV(device, argc, argv, ...)                                                       \
    {                                                                                                        \
        int cudrv_count = 0, cudrv_device;                                                                   \
        char cudrv_name[256];                                                                                \
        CUDRV_DRIVER_CHECK(cuInit(0))                                                                        \
        CUDRV_DRIVER_CHECK(cuDeviceGetCount(&cudrv_count))                                                   \
        cudrv_device = cudrv_clamped_device(argc, (const char *const *)(argv), cudrv_count);                 \
        CUDRV_DRIVER_CHECK(cuDeviceGet(&(device), cudrv_device))                                             \
        CUDRV_DRIVER_CHECK(cuDeviceGetName(cudrv_name, sizeof cudrv_name, device))                           \
        cudrv_announce_device(stderr, argc, (const char *const *)(argv), cudrv_device, cudrv_name);          \
    }

/* The checks around a call. Before SDK 2.2 a release build had only the call, so programs used
 * the macros as expressions, mixed them up, and ran on past failures. */
#ifdef CUDRV_SDK1
#define CUDA_SAFE_CALL_NO_SYNC(...) __VA_ARGS__
#define CU_SAFE_CALL_NO_SYNC(...) __VA_ARGS__
#define CUFFT_SAFE_CALL(...) __VA_ARGS__
#define CUT_SAFE_CALL(...) __VA_ARGS__
#define CUT_SAFE_MALLOC(...) __VA_ARGS__
#define CUT_CHECK_ERROR(...)
#else
#define CUDA_SAFE_CALL_NO_SYNC CUDRV_RUNTIME_CHECK
#define CU_SAFE_CALL_NO_SYNC CUDRV_DRIVER_CHECK
#define CUFFT_SAFE_CALL(...) CUDRV_CODE_BLOCK("cuFFT error", #__VA_ARGS__, __VA_ARGS__)
#define CUT_SAFE_CALL(...)                                                                                   \
    CUDRV_REQUIRE((int)(__VA_ARGS__) == CUTTrue, #__VA_ARGS__, "did not return CUTTrue")
#define CUT_SAFE_MALLOC(...) CUDRV_REQUIRE((__VA_ARGS__), #__VA_ARGS__, "out of host memory")
#ifdef _DEBUG
#define CUT_CHECK_ERROR(message) CUDA_CHECK_CTX_LOST(message)
#else
#define CUT_CHECK_ERROR(message) CUDRV_RUNTIME_BLOCK(CUDRV_EXIT_MACRO, message, cudaGetLastError())
#endif
#endif
/* In this direction, because programs redefine the shorter names in terms of the longer. */
#define CUDA_SAFE_CALL CUDA_SAFE_CALL_NO_SYNC
#define CU_SAFE_CALL CU_SAFE_CALL_NO_SYNC

#endif
