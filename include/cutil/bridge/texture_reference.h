/* The host's side of a texture or surface reference: its settings, and what it is bound to. C or C++. */
#ifndef CUDRV_BRIDGE_TEXTURE_REFERENCE_H
#define CUDRV_BRIDGE_TEXTURE_REFERENCE_H

#include <stdio.h>
#include <stdlib.h>

#include "driver_call.h"
#include "registry.h"

struct textureReference {
    int normalized;
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureAddressMode addressMode[3];
    struct cudaChannelFormatDesc channelDesc;
    int sRGB;
    unsigned maxAnisotropy;
    enum cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization;

    enum cudaTextureReadMode cudrv_read_mode;
    /* Of the shared object that defines the texture. NULL with CUDRV_TEXTURE_OBJECTS. */
    struct cudrv_registry *cudrv_owner;
    /* What kernels read with CUDRV_TEXTURE_OBJECTS. */
    cudaTextureObject_t cudrv_object;
};

struct surfaceReference {
    struct cudaChannelFormatDesc channelDesc;
};

struct cudrv_binding;

/* Makes later launches on the current device follow `settings` and read `resource`. A NULL resource
 * keeps the present one, and linear memory at NULL is none. */
typedef cudaError_t cudrv_apply(struct cudrv_binding *binding, const struct textureReference *settings,
                                const struct cudaResourceDesc *resource);

/* Apart from the reference, which programs copy and assign to. The registry's lock guards it. */
struct cudrv_binding {
    struct cudrv_symbol symbol;
    cudrv_apply *apply;
    /* Any kernel of the reference's module. */
    const void *kernel;
    /* The driver's handle in the context that was last used, and whether it has the settings of `seen`. */
    unsigned long long context;
    void *handle;
    int handle_is_current;
    struct textureReference seen;
    /* A bit for each device: it has a binding; its settings are older than `seen`; it cannot filter. */
    unsigned long long bound, stale, unfilterable;
    size_t offset;
};

/* Many programs ignore what a binding returns, and check cudaGetLastError later. Only the runtime
 * can set that error, so make one of its calls fail. */
static __inline cudaError_t cudrv_as_last_error(cudaError_t status)
{
    if (status != cudaSuccess && cudaPeekAtLastError() == cudaSuccess)
        cudaGetDevice(NULL);
    return status;
}

static __inline void cudrv_explain_texture(const char *headline, const char *name, const char *why,
                                           const char *fix)
{
    fprintf(stderr, "cudrv: %s\n  cause: the texture %s%s%s\n  fix:   %s\n", headline, name, *name ? " " : "",
            why, fix);
}

static __inline cudaError_t cudrv_refuse(cudaError_t status, const char *name, const char *why,
                                         const char *fix)
{
    cudrv_explain_texture(cudaGetErrorName(status), name, why, fix);
    return cudrv_as_last_error(status);
}

static __inline unsigned long long cudrv_device_bit(void)
{
    int device = 0;
    cudaGetDevice(&device);
    return (unsigned long long)1 << (device % 64);
}

static __inline cudaError_t cudrv_resource_format(struct cudaChannelFormatDesc *format,
                                                  const struct cudaResourceDesc *resource)
{
    cudaArray_t array = resource->res.array.array;
    switch (resource->resType) {
    case cudaResourceTypeLinear:
        *format = resource->res.linear.desc;
        return cudaSuccess;
    case cudaResourceTypePitch2D:
        *format = resource->res.pitch2D.desc;
        return cudaSuccess;
    case cudaResourceTypeMipmappedArray:
        CUDRV_TRY(cudaGetMipmappedArrayLevel(&array, resource->res.mipmap.mipmap, 0));
        break;
    default:
        break;
    }
    return cudaGetChannelDesc(format, array);
}

static __inline void cudrv_notice_settings(struct cudrv_binding *binding)
{
    const size_t size = offsetof(struct textureReference, cudrv_owner);
    if (__builtin_memcmp(&binding->seen, binding->symbol.address, size) != 0) {
        __builtin_memcpy(&binding->seen, binding->symbol.address, size);
        binding->stale = binding->bound;
        binding->handle_is_current = 0;
    }
}

/* The old runtime read a texture's settings at every launch. So programs change the filter of a
 * bound texture, and do not bind it again. */
static __inline void cudrv_apply_changed_settings(void)
{
    struct cudrv_symbol *symbol;
    cudrv_lock(&cudrv_own_registry);
    for (symbol = cudrv_own_registry.references; symbol; symbol = symbol->next) {
        struct cudrv_binding *const binding = (struct cudrv_binding *)symbol;
        unsigned long long device;
        if (!binding->bound)
            continue;
        cudrv_notice_settings(binding);
        device = binding->stale ? binding->stale & cudrv_device_bit() : 0;
        if (!device)
            continue;
        binding->stale &= ~device;
        if (binding->unfilterable & device && binding->seen.filterMode == cudaFilterModeLinear)
            cudrv_refuse(cudaErrorInvalidFilterSetting, binding->symbol.name,
                         "has a linear filter, but gives integers",
                         "use cudaFilterModePoint, or declare it with cudaReadModeNormalizedFloat");
        else
            cudrv_as_last_error(binding->apply(binding, &binding->seen, NULL));
    }
    cudrv_unlock(&cudrv_own_registry);
}

static __inline void cudrv_forget_references(void)
{
    cudrv_lock(&cudrv_own_registry);
    while (cudrv_own_registry.references) {
        struct cudrv_symbol *const first = cudrv_own_registry.references;
        cudrv_own_registry.references = first->next;
        free(first);
    }
    cudrv_unlock(&cudrv_own_registry);
}

/* With the lock held. NULL if there is no memory. */
static __inline struct cudrv_binding *cudrv_add_reference(const void *reference, const char *name,
                                                          void **module, cudrv_apply *apply)
{
    struct cudrv_binding *const binding = (struct cudrv_binding *)calloc(1, sizeof *binding);
    if (!binding)
        return NULL;
    if (!cudrv_own_registry.references)
        atexit(cudrv_forget_references);
    binding->symbol.address = reference;
    binding->symbol.name = name;
    binding->symbol.file = &cudrv_this_file;
    binding->apply = apply;
    cudrv_list_add(&cudrv_own_registry.references, &binding->symbol, module);
    __atomic_store_n(&cudrv_own_registry.before_launch, &cudrv_apply_changed_settings, __ATOMIC_RELAXED);
    return binding;
}

/* `symbol` is a reference, or as before CUDA 5 its name. NULL if it is neither. */
static __inline const void *cudrv_reference_of(const void *symbol)
{
    const void *found = symbol;
    struct cudrv_registry *const registry = &cudrv_own_registry;
    cudrv_lock(registry);
    if (!cudrv_list_at(registry->references, symbol) && !cudrv_list_at(registry->symbols, symbol)) {
        found = cudrv_list_named(registry->references, (const char *)symbol);
        if (!found)
            found = cudrv_list_named(registry->symbols, (const char *)symbol);
    }
    cudrv_unlock(registry);
    return found;
}

#endif
