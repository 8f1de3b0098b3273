/* What CUDA has removed from the runtime API. Follows the toolkit's runtime headers. */
#ifndef CUDRV_BRIDGE_RUNTIME_H
#define CUDRV_BRIDGE_RUNTIME_H

#include "../cudrv_support.h"

#ifdef CUDRV_PROP_FIELDS_INSERTED
#undef hostNumaMultinodeIpcSupported
#endif

#if CUDART_VERSION >= 13000
#include "device_prop.h"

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

#ifdef __cplusplus
#include "symbols.h"
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L && CUDART_VERSION >= 12000
#include "texture_bind.h"
#if defined(__CUDACC__) && (defined(CUDRV_TEXREF) || !defined(CUDRV_NO_TEXTURE_MACRO))
#include "surface.h"
#include "texture.h"
#endif
#endif

#ifdef __CUDACC__
#include "intrinsics.h"
#include "language.h"
#endif

#endif
