/* The route that CUDRV_TEXREF selects: texture<> and surface<> compile to .texref and .surfref.
 *
 * A driver program binds them itself, with cuModuleGetTexRef. For a runtime program the functions
 * here do the same, under the names that crt/host_runtime.h recorded. */
#ifndef CUDRV_BRIDGE_TEXREF_H
#define CUDRV_BRIDGE_TEXREF_H

#include <cuda.h>

#include "symbols.h"
#include "texture_reference.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1444

/* The runtime and the driver give these errors the same numbers. */
#define CUDRV_TRY(call)                                                                                      \
    if (const int status = (call))                                                                           \
    return (cudaError_t)status

extern "C++" {

/* Finds the driver's handle for a reference, in the module of a kernel that was compiled with it.
 * The handle stays NULL if no kernel reads the reference: nvcc then leaves it out. */
template <class Handle>
__attribute__((visibility("hidden"))) inline cudaError_t
cudrv_find_reference(Handle &handle, const void *reference, CUresult (*get)(Handle *, CUmodule, const char *))
{
    handle = nullptr;
    const cudrv_symbol *own = cudrv_symbols(), *kernel = own;
    while (own && own->address != reference)
        own = own->next;
    while (own && kernel && !(kernel->is_kernel && kernel->module == own->module))
        kernel = kernel->next;
    if (!own || !kernel)
        return cudaSuccess;

    cudaFunction_t function;
    CUmodule module;
    CUDRV_TRY(cudaGetFuncBySymbol(&function, kernel->address));
    CUDRV_TRY(cuFuncGetModule(&module, function));
    const CUresult found = get(&handle, module, own->name);
    if (found != CUDA_ERROR_NOT_FOUND)
        return (cudaError_t)found;
    handle = nullptr;
    return cudaSuccess;
}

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

__attribute__((visibility("hidden"))) inline cudaError_t
cudrv_apply_surfref(const surfaceReference &reference, cudaArray_t array)
{
    CUsurfref surfref;
    CUDRV_TRY(cudrv_find_reference(surfref, &reference, cuModuleGetSurfRef));
    return surfref ? (cudaError_t)cuSurfRefSetArray(surfref, (CUarray)array, 0) : cudaSuccess;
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

template <class T, int shape = cudaSurfaceType1D>
struct __device_builtin_surface_type__ surface : surfaceReference {
    __host__ surface() { cudrv_apply = cudrv_apply_surfref; }
};

#define CUDRV_SURFACE_PARAMETERS(shape, ...)                                                                 \
    surface<void, cudaSurfaceType##shape> reference, __VA_ARGS__,                                            \
        cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap
#define CUDRV_LIST(...) __VA_ARGS__
#define CUDRV_SURFACE_ACCESS(shape, parameters, ...)                                                         \
    template <class T>                                                                                       \
    __device__ __forceinline__ void surf##shape##read(                                                       \
        T *result, CUDRV_SURFACE_PARAMETERS(shape, CUDRV_LIST parameters))                                   \
    {                                                                                                        \
        __nv_tex_surf_handler("__isurf" #shape "read", result, reference, __VA_ARGS__, boundary);            \
    }                                                                                                        \
    template <class T>                                                                                       \
    __device__ __forceinline__ T surf##shape##read(CUDRV_SURFACE_PARAMETERS(shape, CUDRV_LIST parameters))   \
    {                                                                                                        \
        T result;                                                                                            \
        surf##shape##read(&result, reference, __VA_ARGS__, boundary);                                        \
        return result;                                                                                       \
    }                                                                                                        \
    template <class T>                                                                                       \
    __device__ __forceinline__ void surf##shape##write(                                                      \
        T value, CUDRV_SURFACE_PARAMETERS(shape, CUDRV_LIST parameters))                                     \
    {                                                                                                        \
        __nv_tex_surf_handler("__isurf" #shape "write_v2", &value, reference, __VA_ARGS__, boundary);        \
    }
CUDRV_SURFACE_ACCESS(1D, (int x), x)
CUDRV_SURFACE_ACCESS(2D, (int x, int y), x, y)
CUDRV_SURFACE_ACCESS(3D, (int x, int y, int z), x, y, z)
CUDRV_SURFACE_ACCESS(1DLayered, (int x, int layer), x, layer)
CUDRV_SURFACE_ACCESS(2DLayered, (int x, int y, int layer), x, y, layer)
CUDRV_SURFACE_ACCESS(Cubemap, (int x, int y, int face), x, y, face)
CUDRV_SURFACE_ACCESS(CubemapLayered, (int x, int y, int face), x, y, face)
#undef CUDRV_SURFACE_ACCESS
#undef CUDRV_SURFACE_PARAMETERS
#undef CUDRV_LIST
}

#undef CUDRV_TRY
#pragma nv_diagnostic pop
#pragma GCC diagnostic pop

#endif
