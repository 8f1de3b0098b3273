/* What CUDA has removed from the runtime API. Follows the toolkit's runtime headers. */
#ifndef CUDRV_BRIDGE_RUNTIME_H
#define CUDRV_BRIDGE_RUNTIME_H

#include "../cudrv_support.h"
#include "arguments.h"

#ifdef CUDRV_PROP_FIELDS_INSERTED
#undef hostNumaMultinodeIpcSupported
#endif

#if CUDART_VERSION >= 13000
#include "device_prop.h"
#include "runtime_signatures.h"

/* Some builds already rename these two with -D. */
#ifndef cudaThreadSynchronize
CUDRV_HELPER cudaError_t cudaThreadSynchronize(void)
{
    return cudaDeviceSynchronize();
}
#endif
#ifndef cudaThreadExit
CUDRV_HELPER cudaError_t cudaThreadExit(void)
{
    return cudaDeviceReset();
}
#endif

CUDRV_HELPER cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value)
{
    return cudaDeviceSetLimit(limit, value);
}

CUDRV_HELPER cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit)
{
    return cudaDeviceGetLimit(value, limit);
}

CUDRV_HELPER cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache preference)
{
    return cudaDeviceSetCacheConfig(preference);
}

CUDRV_HELPER cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *preference)
{
    return cudaDeviceGetCacheConfig(preference);
}

/* These converted only for a GPU without doubles. */
CUDRV_HELPER cudaError_t cudaSetDoubleForDevice(double *value)
{
    return value ? cudaSuccess : cudaErrorInvalidValue;
}

CUDRV_HELPER cudaError_t cudaSetDoubleForHost(double *value)
{
    return cudaSetDoubleForDevice(value);
}
#endif

#if CUDART_VERSION >= 12000
/* The limit is on waits in device code. GPUs that refuse it have no such waits, so it always holds. */
static __inline cudaError_t cudrv_set_limit(enum cudaLimit limit, size_t value)
{
    const int was_clear = cudaPeekAtLastError() == cudaSuccess;
    const cudaError_t status = cudaDeviceSetLimit(limit, value);
    if (limit != cudaLimitDevRuntimeSyncDepth || status != cudaErrorUnsupportedLimit)
        return status;
    if (was_clear)
        cudaGetLastError();
    return cudaSuccess;
}
#define cudaDeviceSetLimit(...) cudrv_set_limit(__VA_ARGS__)

#ifndef __cplusplus
#define cudaGraphInstantiate(...) cudaGraphInstantiate(CUDRV_OLD_INSTANTIATE(__VA_ARGS__))
#endif
#endif

/* The toolkit makes this a string, which old Boost and Eigen compare with a number. */
#if defined(__CUDACC_VER__) && defined(__CUDACC_VER_MAJOR__)
#undef __CUDACC_VER__
#define __CUDACC_VER__                                                                                       \
    (__CUDACC_VER_MAJOR__ * 10000 + __CUDACC_VER_MINOR__ * 100 + __CUDACC_VER_BUILD__ % 100)
#endif

/* For cudaChooseDevice, which asks nothing of a field that is 0. */
#ifndef cudaDevicePropDontCare
#ifdef __cplusplus
#define cudaDevicePropDontCare cudaDeviceProp()
#else
#define cudaDevicePropDontCare                                                                               \
    {                                                                                                        \
        0                                                                                                    \
    }
#endif
#endif

#if defined(__ELF__) && defined(__cplusplus)
#include "symbols.h"
#endif

#if defined(__ELF__) && CUDART_VERSION >= 12000
#include "texture_bind.h"
#if defined(CUDRV_TEXREF) || !defined(CUDRV_NO_TEXTURE_MACRO)
#include "launch.h"
#ifdef __CUDACC__
#include "surface.h"
#include "texture.h"
#endif
#endif
#endif

#if defined(__CUDACC__) && defined(__GNUC__)
#include "intrinsics.h"
#include "warp.h"
#include "language.h"
#endif

#endif
