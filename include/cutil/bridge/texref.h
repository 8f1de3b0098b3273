/* The usual route: a texture<> compiles to a .texref, as it did until CUDA 12. The driver copies a
 * .texref's state into each launch, so a later binding cannot reach a kernel that is queued.
 *
 * A driver program binds it itself, with cuModuleGetTexRef. For a runtime program this file does. */
#ifndef CUDRV_BRIDGE_TEXREF_H
#define CUDRV_BRIDGE_TEXREF_H

#include "driver_handle.h"

/* The driver's numbers, since cuda.h may not be read here. */
enum {
    cudrv_texref_override_format = 1,
    cudrv_texref_read_as_integer = 1,
    cudrv_texref_normalized = 2,
    cudrv_texref_srgb = 0x10,
    cudrv_texref_exact_trilinear = 0x20
};

struct cudrv_texref_rows {
    size_t width, height;
    int format;
    unsigned channels;
};

static inline int cudrv_array_format(const cudaChannelFormatDesc &format)
{
    if (format.f == cudaChannelFormatKindFloat)
        return format.x == 16 ? 0x10 : 0x20;
    return (format.f == cudaChannelFormatKindSigned ? 8 : 1) + format.x / 16;
}

static inline cudaError_t cudrv_set_texref_resource(void *texref, const cudaResourceDesc &resource)
{
    if (resource.resType == cudaResourceTypeArray) {
        CUDRV_TRY_DRIVER(cuTexRefSetArray, (void *, void *, unsigned), texref, resource.res.array.array,
                         cudrv_texref_override_format);
        return cudaSuccess;
    }
    if (resource.resType == cudaResourceTypeMipmappedArray) {
        CUDRV_TRY_DRIVER(cuTexRefSetMipmappedArray, (void *, void *, unsigned), texref,
                         resource.res.mipmap.mipmap, cudrv_texref_override_format);
        return cudaSuccess;
    }

    cudaChannelFormatDesc format;
    CUDRV_TRY(cudrv_resource_format(&format, &resource));
    const unsigned channels = format.w ? 4 : format.y ? 2 : 1;
    if (format.x)
        CUDRV_TRY_DRIVER(cuTexRefSetFormat, (void *, int, int), texref, cudrv_array_format(format), channels);
    if (resource.resType == cudaResourceTypeLinear) {
        size_t offset;
        CUDRV_TRY_DRIVER(cuTexRefSetAddress, (size_t *, void *, void *, size_t), &offset, texref,
                         resource.res.linear.devPtr, resource.res.linear.sizeInBytes);
        return cudaSuccess;
    }
    const cudrv_texref_rows rows = {resource.res.pitch2D.width, resource.res.pitch2D.height,
                                    cudrv_array_format(format), channels};
    CUDRV_TRY_DRIVER(cuTexRefSetAddress2D, (void *, const cudrv_texref_rows *, void *, size_t), texref, &rows,
                     resource.res.pitch2D.devPtr, resource.res.pitch2D.pitchInBytes);
    return cudaSuccess;
}

static inline cudaError_t cudrv_apply_texref(cudrv_binding *binding, const textureReference *settings,
                                             const cudaResourceDesc *resource)
{
    CUDRV_TRY(cudrv_find_handle(binding, false));
    void *const texref = binding->handle;
    if (!texref)
        return cudaSuccess;
    if (resource)
        CUDRV_TRY(cudrv_set_texref_resource(texref, *resource));
    if (binding->handle_is_current)
        return cudaSuccess;
    const unsigned flags =
        (settings->cudrv_read_mode == cudaReadModeElementType ? cudrv_texref_read_as_integer : 0) |
        (settings->normalized ? cudrv_texref_normalized : 0) | (settings->sRGB ? cudrv_texref_srgb : 0) |
        (settings->disableTrilinearOptimization ? cudrv_texref_exact_trilinear : 0);
    CUDRV_TRY_DRIVER(cuTexRefSetFlags, (void *, unsigned), texref, flags);
    CUDRV_TRY_DRIVER(cuTexRefSetFilterMode, (void *, int), texref, settings->filterMode);
    for (int axis = 0; axis < 3; ++axis)
        CUDRV_TRY_DRIVER(cuTexRefSetAddressMode, (void *, int, int), texref, axis,
                         settings->addressMode[axis]);
    CUDRV_TRY_DRIVER(cuTexRefSetMaxAnisotropy, (void *, unsigned), texref, settings->maxAnisotropy);
    CUDRV_TRY_DRIVER(cuTexRefSetMipmapFilterMode, (void *, int), texref, settings->mipmapFilterMode);
    CUDRV_TRY_DRIVER(cuTexRefSetMipmapLevelBias, (void *, float), texref, settings->mipmapLevelBias);
    CUDRV_TRY_DRIVER(cuTexRefSetMipmapLevelClamp, (void *, float, float), texref,
                     settings->minMipmapLevelClamp, settings->maxMipmapLevelClamp);
    binding->handle_is_current = 1;
    return cudaSuccess;
}

/* nvcc still emits a call of this for each texture, but the runtime no longer has it.
 * The third argument, whatever its type says, is the name in the module. */
extern "C" {
static inline void __cudaRegisterTexture(void **module, const textureReference *reference, const void **name,
                                         const char *, int, int, int)
{
    cudrv_register_reference(module, reference, (const char *)name, cudrv_apply_texref);
}
}

#endif
