/* The host's side of a texture reference: its settings, and how they reach the GPU.
 *
 * By default a reference is a __constant__ variable that holds a texture object, and this file
 * fills it in. With CUDRV_TEXREF it is a .texref, and texref.h supplies its `cudrv_apply`. */
#ifndef CUDRV_BRIDGE_TEXTURE_REFERENCE_H
#define CUDRV_BRIDGE_TEXTURE_REFERENCE_H

#include <stddef.h>
#include <stdio.h>

extern "C++" {

struct textureReference;
inline void cudrv_texture_refresh(textureReference &reference);

/* A field of textureReference. The old runtime read these at every launch, so programs change the
 * filter of a bound texture without binding it again; here the assignment takes the change along. */
template <class T> struct cudrv_texture_setting {
    T value;
    unsigned short offset_in_reference;
    bool assigned;

    constexpr __host__ __device__ cudrv_texture_setting(T value, size_t offset)
        : value(value), offset_in_reference((unsigned short)offset), assigned(false)
    {
    }
    cudrv_texture_setting(const cudrv_texture_setting &) = default;

    operator T() const { return value; }
    cudrv_texture_setting &operator=(const cudrv_texture_setting &other) { return *this = other.value; }
    cudrv_texture_setting &operator=(T next)
    {
        const bool changed = next != value;
        value = next;
        assigned = true;
        if (changed)
            cudrv_texture_refresh(*(textureReference *)((char *)this - offset_in_reference));
        return *this;
    }

    /* nvcc gives a __constant__ variable's constructor arguments to the device's copy alone. */
    void inherit(const cudrv_texture_setting &on_device)
    {
        if (!assigned)
            value = on_device.value;
    }
};

/* Makes the GPU follow a reference's settings and read `resource`; NULL keeps the one it has. */
typedef cudaError_t cudrv_texture_apply(textureReference &reference, const cudaResourceDesc *resource);

struct textureReference {
    cudrv_texture_setting<int> normalized;
    cudrv_texture_setting<cudaTextureFilterMode> filterMode;
    cudrv_texture_setting<cudaTextureAddressMode> addressMode[3];
    cudaChannelFormatDesc channelDesc;
    int sRGB = 0;
    unsigned maxAnisotropy = 0;
    cudaTextureFilterMode mipmapFilterMode = cudaFilterModePoint;
    float mipmapLevelBias = 0, minMipmapLevelClamp = 0, maxMipmapLevelClamp = 0;

    cudaTextureReadMode cudrv_read_mode;
    bool cudrv_bound = false;
    size_t cudrv_alignment_offset = 0;
    cudaTextureObject_t cudrv_object = 0;
    cudrv_texture_apply *cudrv_apply = nullptr;

#define CUDRV_AT(field) offsetof(textureReference, field)
    explicit constexpr __host__ __device__
    textureReference(int normalize = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                     cudaTextureAddressMode address = cudaAddressModeClamp, cudaChannelFormatDesc format = {},
                     cudaTextureReadMode read_mode = cudaReadModeElementType)
        : normalized(normalize, CUDRV_AT(normalized)),
          filterMode(filter, CUDRV_AT(filterMode)), addressMode{{address, CUDRV_AT(addressMode[0])},
                                                                {address, CUDRV_AT(addressMode[1])},
                                                                {address, CUDRV_AT(addressMode[2])}},
          channelDesc(format), cudrv_read_mode(read_mode)
    {
    }
#undef CUDRV_AT
};

inline cudaError_t cudrv_resource_format(cudaChannelFormatDesc &format, const cudaResourceDesc &resource)
{
    if (resource.resType == cudaResourceTypeLinear || resource.resType == cudaResourceTypePitch2D) {
        format =
            resource.resType == cudaResourceTypeLinear ? resource.res.linear.desc : resource.res.pitch2D.desc;
        return cudaSuccess;
    }
    cudaArray_t array = resource.res.array.array;
    if (resource.resType == cudaResourceTypeMipmappedArray)
        if (cudaError_t status = cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, 0))
            return status;
    return cudaGetChannelDesc(&format, array);
}

inline cudaError_t cudrv_create_texture_object(cudaTextureObject_t &object, const textureReference &reference,
                                               const cudaResourceDesc &resource)
{
    cudaChannelFormatDesc format;
    if (cudaError_t status = cudrv_resource_format(format, resource))
        return status;
    cudaTextureDesc sampler = {};
    /* A reference ignored the settings that do not apply; an object refuses them. */
    if (format.f != cudaChannelFormatKindFloat)
        sampler.readMode = reference.cudrv_read_mode;
    if (resource.resType != cudaResourceTypeLinear) {
        sampler.normalizedCoords = reference.normalized;
        sampler.filterMode = reference.filterMode;
        for (int axis = 0; axis < 3; ++axis)
            sampler.addressMode[axis] = reference.addressMode[axis];
    }
    sampler.sRGB = reference.sRGB;
    sampler.maxAnisotropy = reference.maxAnisotropy;
    sampler.mipmapFilterMode = reference.mipmapFilterMode;
    sampler.mipmapLevelBias = reference.mipmapLevelBias;
    sampler.minMipmapLevelClamp = reference.minMipmapLevelClamp;
    sampler.maxMipmapLevelClamp = reference.maxMipmapLevelClamp;
    return cudaCreateTextureObject(&object, &resource, &sampler, nullptr);
}

/* Each GPU has its own copy of a reference and a reset clears it, so the object that the copy names
 * is never stale. Reading it also waits for the kernels that may be using that object. */
inline cudaError_t cudrv_read_device_copy(textureReference &copy, const textureReference &reference)
{
    const cudaError_t status =
        cudaMemcpyFromSymbol(&copy, (const void *)&reference, sizeof copy, 0, cudaMemcpyDeviceToHost);
    if (status == cudaErrorInvalidSymbol)
        fputs("cudrv: this texture is not in device memory\n"
              "  cause: it was declared through a typedef, or is a copy of the one that kernels read\n"
              "  fix:   bind the original, declared as texture<...>; or build with -DCUDRV_TEXREF\n",
              stderr);
    return status;
}

inline cudaError_t cudrv_apply_texture(textureReference &reference, const cudaResourceDesc *resource)
{
    if (reference.cudrv_apply)
        return reference.cudrv_apply(reference, resource);

    textureReference on_device;
    if (cudaError_t status = cudrv_read_device_copy(on_device, reference))
        return status;
    reference.normalized.inherit(on_device.normalized);
    reference.filterMode.inherit(on_device.filterMode);
    for (int axis = 0; axis < 3; ++axis)
        reference.addressMode[axis].inherit(on_device.addressMode[axis]);

    cudaResourceDesc current;
    if (!resource) {
        if (!on_device.cudrv_object)
            return cudaSuccess;
        if (cudaError_t status = cudaGetTextureObjectResourceDesc(&current, on_device.cudrv_object))
            return status;
        resource = &current;
    }
    cudaTextureObject_t object;
    if (cudaError_t status = cudrv_create_texture_object(object, reference, *resource))
        return status;
    const cudaError_t status =
        cudaMemcpyToSymbol((const void *)&reference, &object, sizeof object,
                           offsetof(textureReference, cudrv_object), cudaMemcpyHostToDevice);
    if (const cudaTextureObject_t unused = status == cudaSuccess ? on_device.cudrv_object : object)
        cudaDestroyTextureObject(unused);
    return status;
}

/* A setting may be meant for the next binding and not suit this one. That is no error, and must
 * not be left for the program's next cudaGetLastError to find. */
inline void cudrv_texture_refresh(textureReference &reference)
{
    if (!reference.cudrv_bound)
        return;
    const bool was_clear = cudaPeekAtLastError() == cudaSuccess;
    if (cudrv_apply_texture(reference, nullptr) != cudaSuccess && was_clear)
        cudaGetLastError();
}
}

#endif
