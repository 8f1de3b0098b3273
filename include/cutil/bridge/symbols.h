/* Variables and kernels named by a string, as in cudaMemcpyToSymbol("weights", ...). Since CUDA 5
 * such a call compiles and then fails. crt/host_runtime.h records the names. */
#ifndef CUDRV_BRIDGE_SYMBOLS_H
#define CUDRV_BRIDGE_SYMBOLS_H

#include "registry.h"

extern "C++" {

/* Two things that are no names reach the overloads below, and keep their address: a char array on
 * the device, and a char pointer there, whose copy on the host is NULL. */
static inline const void *cudrv_symbol_named(const char *const &name)
{
    if (!name)
        return &name;
    if (cudrv_list_at(cudrv_own_registry.symbols, name))
        return name;
    const void *const found = cudrv_list_named(cudrv_own_registry.symbols, name);
    return found ? found : name;
}

static inline cudaError_t cudaMemcpyToSymbol(const char *const &name, const void *from, size_t size,
                                             size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return cudaMemcpyToSymbol(cudrv_symbol_named(name), from, size, offset, kind);
}

static inline cudaError_t cudaMemcpyToSymbolAsync(const char *const &name, const void *from, size_t size,
                                                  size_t offset = 0,
                                                  cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                  cudaStream_t stream = 0)
{
    return cudaMemcpyToSymbolAsync(cudrv_symbol_named(name), from, size, offset, kind, stream);
}

static inline cudaError_t cudaMemcpyFromSymbol(void *to, const char *const &name, size_t size,
                                               size_t offset = 0,
                                               cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return cudaMemcpyFromSymbol(to, cudrv_symbol_named(name), size, offset, kind);
}

static inline cudaError_t cudaMemcpyFromSymbolAsync(void *to, const char *const &name, size_t size,
                                                    size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                    cudaStream_t stream = 0)
{
    return cudaMemcpyFromSymbolAsync(to, cudrv_symbol_named(name), size, offset, kind, stream);
}

static inline cudaError_t cudaGetSymbolAddress(void **address, const char *const &name)
{
    return cudaGetSymbolAddress(address, cudrv_symbol_named(name));
}

static inline cudaError_t cudaGetSymbolSize(size_t *size, const char *const &name)
{
    return cudaGetSymbolSize(size, cudrv_symbol_named(name));
}

static inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const char *name)
{
    return cudaFuncGetAttributes(attributes, cudrv_symbol_named(name));
}

static inline cudaError_t cudaFuncSetCacheConfig(const char *name, cudaFuncCache preference)
{
    return cudaFuncSetCacheConfig(cudrv_symbol_named(name), preference);
}
}

#endif
