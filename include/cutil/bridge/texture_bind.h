/* cudaBindTexture and its family, which CUDA 12 removed: by pointer, then by reference. */
#ifndef CUDRV_BRIDGE_TEXTURE_BIND_H
#define CUDRV_BRIDGE_TEXTURE_BIND_H

#include "symbols.h"
#include "texture_reference.h"

extern "C++" {

inline cudaError_t cudrv_bind(const textureReference *bound, const cudaResourceDesc &resource, size_t offset)
{
    if (!bound)
        return cudaErrorInvalidTexture;
    textureReference &reference = const_cast<textureReference &>(*bound);
    const cudaError_t status = cudrv_apply_texture(reference, &resource);
    reference.cudrv_bound = status == cudaSuccess;
    reference.cudrv_alignment_offset = offset;
    return status;
}

/* A texture begins at an aligned address. The caller adds the distance to its fetches, so it must
 * ask for it unless that is 0. */
inline cudaError_t cudrv_misalignment(size_t &distance, size_t *told, const void *memory, int device)
{
    int alignment = 0;
    if (cudaError_t status = cudaDeviceGetAttribute(&alignment, cudaDevAttrTextureAlignment, device))
        return status;
    distance = (size_t)memory % (size_t)alignment;
    if (told)
        *told = distance;
    return told || distance == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

inline size_t cudrv_texel_size(const cudaChannelFormatDesc *format)
{
    return format ? (size_t)(format->x + format->y + format->z + format->w) / 8 : 0;
}

/* The object stays until the next binding: a kernel that reads it may still be running. */
inline cudaError_t cudaUnbindTexture(const textureReference *reference)
{
    if (!reference)
        return cudaErrorInvalidTexture;
    const_cast<textureReference *>(reference)->cudrv_bound = false;
    return cudaSuccess;
}

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                                   const cudaChannelFormatDesc *format, size_t size = ~0u)
{
    const size_t texel = cudrv_texel_size(format);
    if (texel == 0)
        return cudaErrorInvalidChannelDescriptor;
    int device = 0;
    size_t distance = 0, most_texels = 0;
    if (cudaError_t status = cudaGetDevice(&device))
        return status;
    if (cudaError_t status = cudrv_misalignment(distance, offset, memory, device))
        return status;
    /* Programs bind an empty array and never fetch from it. */
    if (!memory || size < texel)
        return cudaUnbindTexture(reference);
    if (cudaError_t status = cudaDeviceGetTexture1DLinearMaxWidth(&most_texels, format, device))
        return status;
    const size_t texels = (distance + size) / texel;

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = (char *)memory - distance;
    resource.res.linear.desc = *format;
    /* The default size means all that a texture can reach. */
    resource.res.linear.sizeInBytes = (size == ~0u && texels > most_texels ? most_texels : texels) * texel;
    return cudrv_bind(reference, resource, distance);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                                     const cudaChannelFormatDesc *format, size_t width, size_t height,
                                     size_t pitch)
{
    const size_t texel = cudrv_texel_size(format);
    if (texel == 0)
        return cudaErrorInvalidChannelDescriptor;
    int device = 0;
    size_t distance = 0;
    if (cudaError_t status = cudaGetDevice(&device))
        return status;
    if (cudaError_t status = cudrv_misalignment(distance, offset, memory, device))
        return status;

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = (char *)memory - distance;
    resource.res.pitch2D.desc = *format;
    resource.res.pitch2D.width = width + distance / texel;
    resource.res.pitch2D.height = height;
    resource.res.pitch2D.pitchInBytes = pitch;
    return cudrv_bind(reference, resource, distance);
}

/* An array knows its format, so the argument that repeats it goes unread. */
inline cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                          const cudaChannelFormatDesc *)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = const_cast<cudaArray_t>(array);
    return cudrv_bind(reference, resource, 0);
}

inline cudaError_t cudaBindTextureToMipmappedArray(const textureReference *reference,
                                                   cudaMipmappedArray_const_t array,
                                                   const cudaChannelFormatDesc *)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = const_cast<cudaMipmappedArray_t>(array);
    return cudrv_bind(reference, resource, 0);
}

inline cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const textureReference *reference)
{
    if (!offset || !reference)
        return cudaErrorInvalidValue;
    if (!reference->cudrv_bound)
        return cudaErrorInvalidTextureBinding;
    *offset = reference->cudrv_alignment_offset;
    return cudaSuccess;
}

inline cudaError_t cudaGetTextureReference(const textureReference **reference, const void *symbol)
{
    if (!reference || !symbol)
        return cudaErrorInvalidTexture;
    *reference = static_cast<const textureReference *>(symbol);
    return cudaSuccess;
}

static inline cudaError_t cudaGetTextureReference(const textureReference **reference, const char *name)
{
    return cudaGetTextureReference(reference, cudrv_find_symbol(name));
}

inline cudaError_t cudaUnbindTexture(const textureReference &reference)
{
    return cudaUnbindTexture(&reference);
}

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference, const void *memory,
                                   const cudaChannelFormatDesc &format, size_t size = ~0u)
{
    return cudaBindTexture(offset, &reference, memory, &format, size);
}

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference, const void *memory,
                                   size_t size = ~0u)
{
    return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, size);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference, const void *memory,
                                     const cudaChannelFormatDesc &format, size_t width, size_t height,
                                     size_t pitch)
{
    return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference, const void *memory,
                                     size_t width, size_t height, size_t pitch)
{
    return cudaBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &reference, cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format = {})
{
    return cudaBindTextureToArray(&reference, array, &format);
}

inline cudaError_t cudaBindTextureToMipmappedArray(const textureReference &reference,
                                                   cudaMipmappedArray_const_t array,
                                                   const cudaChannelFormatDesc &format = {})
{
    return cudaBindTextureToMipmappedArray(&reference, array, &format);
}

inline cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const textureReference &reference)
{
    return cudaGetTextureAlignmentOffset(offset, &reference);
}
}

#endif
