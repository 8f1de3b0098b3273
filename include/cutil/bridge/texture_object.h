/* The route that CUDRV_TEXTURE_OBJECTS selects: a texture<> is a __constant__ variable that holds a
 * texture object. C or C++. */
#ifndef CUDRV_BRIDGE_TEXTURE_OBJECT_H
#define CUDRV_BRIDGE_TEXTURE_OBJECT_H

#include "texture_reference.h"

static __inline cudaError_t cudrv_create_texture_object(cudaTextureObject_t *object,
                                                        const struct textureReference *settings,
                                                        const struct cudaResourceDesc *resource)
{
    struct cudaChannelFormatDesc format;
    struct cudaTextureDesc sampler;
    CUDRV_TRY(cudrv_resource_format(&format, resource));
    __builtin_memset(&sampler, 0, sizeof sampler);
    /* A reference ignored the settings that do not apply; an object refuses them. */
    if (format.f != cudaChannelFormatKindFloat)
        sampler.readMode = settings->cudrv_read_mode;
    if (resource->resType != cudaResourceTypeLinear) {
        sampler.normalizedCoords = settings->normalized;
        sampler.filterMode = settings->filterMode;
        __builtin_memcpy(sampler.addressMode, settings->addressMode, sizeof sampler.addressMode);
    }
    sampler.sRGB = settings->sRGB;
    sampler.maxAnisotropy = settings->maxAnisotropy;
    sampler.mipmapFilterMode = settings->mipmapFilterMode;
    sampler.mipmapLevelBias = settings->mipmapLevelBias;
    sampler.minMipmapLevelClamp = settings->minMipmapLevelClamp;
    sampler.maxMipmapLevelClamp = settings->maxMipmapLevelClamp;
    sampler.disableTrilinearOptimization = settings->disableTrilinearOptimization;
    return cudaCreateTextureObject(object, resource, &sampler, NULL);
}

/* A setting may be meant for the next binding, and the present array be freed. That is no error, and
 * must not be left for the program's next cudaGetLastError to find. */
static __inline int cudrv_remake_texture_object(cudaTextureObject_t *object,
                                                const struct textureReference *settings,
                                                cudaTextureObject_t old)
{
    const int was_clear = cudaPeekAtLastError() == cudaSuccess;
    struct cudaResourceDesc resource;
    const int made = cudaGetTextureObjectResourceDesc(&resource, old) == cudaSuccess &&
                     cudrv_create_texture_object(object, settings, &resource) == cudaSuccess;
    if (!made && was_clear)
        cudaGetLastError();
    return made;
}

/* A kernel reads the variable when it runs, not when it is launched. So every stream must be idle
 * before the variable changes, and none may go on until it has. */
static __inline cudaError_t cudrv_apply_texture_object(struct cudrv_binding *binding,
                                                       const struct textureReference *settings,
                                                       const struct cudaResourceDesc *resource)
{
    const void *const variable = binding->symbol.address;
    const size_t place = offsetof(struct textureReference, cudrv_object);
    cudaTextureObject_t old = 0, fresh = 0;
    cudaError_t status;
    if (resource && resource->resType == cudaResourceTypeLinear && !resource->res.linear.devPtr)
        return cudaSuccess;

    CUDRV_TRY(cudaDeviceSynchronize());
    /* Each GPU has its own copy and a reset clears it, so the object that it names is alive. */
    CUDRV_TRY(cudaMemcpyFromSymbol(&old, variable, sizeof old, place, cudaMemcpyDeviceToHost));
    if (resource) {
        CUDRV_TRY(cudrv_create_texture_object(&fresh, settings, resource));
    } else if (!old || !cudrv_remake_texture_object(&fresh, settings, old)) {
        return cudaSuccess;
    }
    status = cudaMemcpyToSymbol(variable, &fresh, sizeof fresh, place, cudaMemcpyHostToDevice);
    if (status != cudaSuccess) {
        cudaDestroyTextureObject(fresh);
        return status;
    }
    CUDRV_TRY(cudaDeviceSynchronize());
    return old ? cudaDestroyTextureObject(old) : cudaSuccess;
}

#endif
