/* Variables and kernels named by a string, as in cudaMemcpyToSymbol("weights", ...). Since CUDA 5
 * such a call compiles and then fails. crt/host_runtime.h fills the table that mends it. */
#ifndef CUDRV_BRIDGE_SYMBOLS_H
#define CUDRV_BRIDGE_SYMBOLS_H

extern "C++" {

struct cudrv_symbol {
    const void *address;
    const char *name;
    bool is_kernel;
    const char *file;
    void **module;
    const cudrv_symbol *next;
};

/* No macro, because crt/host_runtime.h sees none of the program's. */
enum { cudrv_runtime_binds_references = CUDART_VERSION < 12000 };

/* Its address tells one source file from another. */
static char cudrv_this_file __attribute__((unused));

/* Hidden, so that each shared object has a list of its own, which goes when it is unloaded.
 * The list changes only while static constructors run, and so needs no lock. */
__attribute__((visibility("hidden"))) inline const cudrv_symbol *&cudrv_symbols()
{
    static const cudrv_symbol *first;
    return first;
}

static inline void cudrv_symbol_record(cudrv_symbol *symbol, void **module)
{
    symbol->module = module;
    symbol->next = cudrv_symbols();
    cudrv_symbols() = symbol;
}

/* The address that a name stands for, the calling file's own symbol first; or NULL. */
static inline const void *cudrv_find_symbol(const char *name)
{
    const void *found = 0;
    for (const cudrv_symbol *symbol = cudrv_symbols(); name && symbol; symbol = symbol->next) {
        if (__builtin_strcmp(symbol->name, name) != 0)
            continue;
        found = symbol->address;
        if (symbol->file == &cudrv_this_file)
            break;
    }
    return found;
}

/* Two things that are no names reach the overloads below, and keep their address: a char array on
 * the device, and a char pointer there, whose copy on the host is NULL. */
static inline const void *cudrv_symbol_named(const char *const &name)
{
    if (const void *found = cudrv_find_symbol(name))
        return found;
    return name ? (const void *)name : &name;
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
