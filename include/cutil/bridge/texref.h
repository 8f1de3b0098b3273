/* The route that CUDRV_TEXREF selects: texture<> compiles to a .texref.
 *
 * A driver program binds it itself, with cuModuleGetTexRef. For a runtime program the functions
 * here do the same. */
#ifndef CUDRV_BRIDGE_TEXREF_H
#define CUDRV_BRIDGE_TEXREF_H

#include <cuda.h>

#include "driver_handle.h"
#include "texture_reference.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1444

extern "C++" {

inline CUarray_format cudrv_array_format(const cudaChannelFormatDesc &format)
{
    if (format.f == cudaChannelFormatKindFloat)
        return format.x == 16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    if (format.f == cudaChannelFormatKindSigned)
        return format.x == 8    ? CU_AD_FORMAT_SIGNED_INT8
               : format.x == 16 ? CU_AD_FORMAT_SIGNED_INT16
                                : CU_AD_FORMAT_SIGNED_INT32;
    return format.x == 8    ? CU_AD_FORMAT_UNSIGNED_INT8
           : format.x == 16 ? CU_AD_FORMAT_UNSIGNED_INT16
                            : CU_AD_FORMAT_UNSIGNED_INT32;
}

inline cudaError_t cudrv_set_texref_resource(CUtexref texref, const cudaResourceDesc &resource)
{
    if (resource.resType == cudaResourceTypeArray)
        return (cudaError_t)cuTexRefSetArray(texref, (CUarray)resource.res.array.array,
                                             CU_TRSA_OVERRIDE_FORMAT);
    if (resource.resType == cudaResourceTypeMipmappedArray)
        return (cudaError_t)cuTexRefSetMipmappedArray(texref, (CUmipmappedArray)resource.res.mipmap.mipmap,
                                                      CU_TRSA_OVERRIDE_FORMAT);

    cudaChannelFormatDesc format;
    CUDRV_TRY(cudrv_resource_format(format, resource));
    const unsigned channels = format.w ? 4 : format.y ? 2 : 1;
    CUDRV_TRY(cuTexRefSetFormat(texref, cudrv_array_format(format), channels));
    if (resource.resType == cudaResourceTypeLinear) {
        size_t offset;
        return (cudaError_t)cuTexRefSetAddress(&offset, texref, (CUdeviceptr)resource.res.linear.devPtr,
                                               resource.res.linear.sizeInBytes);
    }
    const auto &rows = resource.res.pitch2D;
    const CUDA_ARRAY_DESCRIPTOR layout = {rows.width, rows.height, cudrv_array_format(format), channels};
    return (cudaError_t)cuTexRefSetAddress2D(texref, &layout, (CUdeviceptr)rows.devPtr, rows.pitchInBytes);
}

__attribute__((visibility("hidden"))) inline cudaError_t cudrv_apply_texref(textureReference &reference,
                                                                            const cudaResourceDesc *resource)
{
    CUtexref texref;
    CUDRV_TRY(cudrv_find_reference(texref, &reference, cuModuleGetTexRef));
    if (!texref)
        return cudaSuccess;
    if (resource)
        CUDRV_TRY(cudrv_set_texref_resource(texref, *resource));
    CUDRV_TRY(cuTexRefSetFlags(
        texref, (reference.cudrv_read_mode == cudaReadModeElementType ? CU_TRSF_READ_AS_INTEGER : 0) |
                    (reference.normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                    (reference.sRGB ? CU_TRSF_SRGB : 0)));
    CUDRV_TRY(cuTexRefSetFilterMode(texref, (CUfilter_mode)reference.filterMode.value));
    for (int axis = 0; axis < 3; ++axis)
        CUDRV_TRY(cuTexRefSetAddressMode(texref, axis, (CUaddress_mode)reference.addressMode[axis].value));
    CUDRV_TRY(cuTexRefSetMaxAnisotropy(texref, reference.maxAnisotropy));
    CUDRV_TRY(cuTexRefSetMipmapFilterMode(texref, (CUfilter_mode)reference.mipmapFilterMode));
    CUDRV_TRY(cuTexRefSetMipmapLevelBias(texref, reference.mipmapLevelBias));
    return (cudaError_t)cuTexRefSetMipmapLevelClamp(texref, reference.minMipmapLevelClamp,
                                                    reference.maxMipmapLevelClamp);
}

template <class T, int shape = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __device_builtin_texture_type__ texture : textureReference {
    __host__ texture(int normalize = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                     cudaTextureAddressMode address = cudaAddressModeClamp,
                     cudaChannelFormatDesc format = cudrv_texel<T>::format())
        : textureReference(normalize, filter, address, format, mode)
    {
        cudrv_apply = cudrv_apply_texref;
    }
};
}

#pragma nv_diagnostic pop
#pragma GCC diagnostic pop

#endif
