/* cudaBindTexture, cudaBindSurfaceToArray and their family, which CUDA 12 removed.
 * First the functions that take a pointer, for C and C++; then those that take a reference. */
#ifndef CUDRV_BRIDGE_TEXTURE_BIND_H
#define CUDRV_BRIDGE_TEXTURE_BIND_H

#include "texture_object.h"
#include "texture_reference.h"

#ifdef __cplusplus
#define CUDRV_ANY_SIZE = ~0u
#else
#define CUDRV_ANY_SIZE
#endif

static __inline struct cudrv_registry *cudrv_registry_of(const struct textureReference *reference)
{
    return reference->cudrv_owner ? reference->cudrv_owner : &cudrv_own_registry;
}

/* With the lock held. nvcc registers a .texref; a variable that holds an object joins here. */
static __inline cudaError_t cudrv_binding_of(struct cudrv_binding **binding,
                                             const struct textureReference *reference)
{
    size_t size = 0;
    cudaError_t status = cudaErrorInvalidSymbol;
    *binding = (struct cudrv_binding *)cudrv_list_at(cudrv_registry_of(reference)->references, reference);
    if (*binding)
        return cudaSuccess;
    if (!reference->cudrv_owner)
        status = cudaGetSymbolSize(&size, (const void *)reference);
    if (status == cudaErrorInvalidSymbol)
        return cudrv_refuse(cudaErrorInvalidTexture, "",
                            "is a copy, a local or a member; kernels read only one at file scope",
                            "bind the original, and pass it to host functions by reference");
    CUDRV_TRY(status);
    *binding = cudrv_add_reference(reference, "", NULL, cudrv_apply_texture_object);
    return *binding ? cudaSuccess : cudaErrorMemoryAllocation;
}

/* Halves read as floats. Channels of the same widths give their bits unchanged, whatever their kind. */
static __inline int cudrv_formats_agree(const struct cudaChannelFormatDesc *texture_format,
                                        const struct cudaChannelFormatDesc *memory)
{
    const int scale =
        memory->f == cudaChannelFormatKindFloat && memory->x == 16 && texture_format->x == 32 ? 2 : 1;
    return texture_format->x == 0 || memory->f > cudaChannelFormatKindFloat ||
           (texture_format->x == scale * memory->x && texture_format->y == scale * memory->y &&
            texture_format->z == scale * memory->z && texture_format->w == scale * memory->w);
}

static __inline int cudrv_bits_of(const struct cudaChannelFormatDesc *format)
{
    return format->x + format->y + format->z + format->w;
}

/* CUDA 4 bound any texels of the right size, and its own samples do so with textures that they never read. */
static __inline cudaError_t cudrv_check_format(const char *name,
                                               const struct cudaChannelFormatDesc *texture_format,
                                               const struct cudaChannelFormatDesc *memory)
{
    static const char *warned_of;
    const char *const why = "has other channels than the memory that it is bound to";
    const char *const fix =
        "give its element type and the channel descriptor the same number and width of channels";
    if (cudrv_formats_agree(texture_format, memory))
        return cudaSuccess;
    if (cudrv_bits_of(texture_format) != cudrv_bits_of(memory))
        return cudrv_refuse(cudaErrorInvalidValue, name, why, fix);
    if (warned_of != name)
        cudrv_explain_texture("warning: any fetch will give wrong values", name, why, fix);
    warned_of = name;
    return cudaSuccess;
}

static __inline cudaError_t cudrv_bind_locked(const struct textureReference *reference,
                                              const struct cudaResourceDesc *resource, size_t offset)
{
    const int is_linear = resource->resType == cudaResourceTypeLinear;
    const int is_nothing = is_linear && !resource->res.linear.devPtr;
    const unsigned long long device = cudrv_device_bit();
    struct cudrv_binding *binding;
    struct cudaChannelFormatDesc format;
    CUDRV_TRY(cudrv_binding_of(&binding, reference));
    CUDRV_TRY(cudrv_resource_format(&format, resource));
    if (!is_nothing)
        CUDRV_TRY(cudrv_check_format(binding->symbol.name, &reference->channelDesc, &format));
    cudrv_notice_settings(binding);
    binding->bound &= ~device;
    binding->stale &= ~device;
    binding->unfilterable &= ~device;
    if (is_nothing) {
        /* If this fails, the texture's module is gone, and it reads nothing anyway. */
        binding->apply(binding, &binding->seen, resource);
        return cudaSuccess;
    }
    CUDRV_TRY(binding->apply(binding, &binding->seen, resource));
    binding->bound |= device;
    if (!is_linear && format.f != cudaChannelFormatKindFloat &&
        reference->cudrv_read_mode == cudaReadModeElementType) {
        binding->unfilterable |= device;
        /* The program may yet change the filter, so the next launch decides. */
        if (reference->filterMode == cudaFilterModeLinear)
            binding->stale |= device;
    }
    binding->offset = offset;
    return cudaSuccess;
}

static __inline cudaError_t cudrv_bind(const struct textureReference *reference,
                                       const struct cudaResourceDesc *resource, size_t offset)
{
    cudaError_t status;
    if (!reference)
        return cudaErrorInvalidTexture;
    cudrv_lock(cudrv_registry_of(reference));
    status = cudrv_bind_locked(reference, resource, offset);
    cudrv_unlock(cudrv_registry_of(reference));
    return status;
}

static __inline struct cudaResourceDesc cudrv_resource(enum cudaResourceType type)
{
    struct cudaResourceDesc resource;
    __builtin_memset(&resource, 0, sizeof resource);
    resource.resType = type;
    return resource;
}

/* A texture begins at an aligned address. The caller adds the distance to its fetches, so it must
 * ask for it unless that is 0. */
static __inline cudaError_t cudrv_misalignment(size_t *distance, size_t *told, const void *memory)
{
    int device = 0, alignment = 0;
    CUDRV_TRY(cudaGetDevice(&device));
    CUDRV_TRY(cudaDeviceGetAttribute(&alignment, cudaDevAttrTextureAlignment, device));
    *distance = (size_t)memory % (size_t)alignment;
    if (told)
        *told = *distance;
    return told || *distance == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

/* 0 unless there are 1, 2 or 4 equal channels of a width that the hardware has. */
static __inline size_t cudrv_texel_size(const struct cudaChannelFormatDesc *format)
{
    const int bits = format ? format->x : 0;
    if (bits != 8 && bits != 16 && bits != 32)
        return 0;
    if (format->f > cudaChannelFormatKindFloat || (format->f == cudaChannelFormatKindFloat && bits == 8))
        return 0;
    if (format->z != format->w || (format->y ? format->y != bits : format->z != 0) ||
        (format->z && format->z != bits))
        return 0;
    return (size_t)cudrv_bits_of(format) / 8;
}

static __inline cudaError_t cudrv_allocation_of(size_t *start, size_t *size, const void *memory)
{
    CUDRV_TRY_DRIVER(cuMemGetAddressRange, (size_t *, size_t *, const void *), start, size, memory);
    return cudaSuccess;
}

/* A binding ends where its allocation does, whatever size it asks for. Fetches beyond give 0. */
static __inline cudaError_t cudrv_fit_allocation(size_t *size, const void *memory)
{
    size_t start = 0, whole = 0, left;
    if (cudrv_allocation_of(&start, &whole, memory) != cudaSuccess) {
        struct cudaPointerAttributes attributes;
        /* A new thread has no context until the runtime needs one. */
        CUDRV_TRY(cudaFree(NULL));
        CUDRV_TRY(cudaPointerGetAttributes(&attributes, memory));
        if (attributes.type == cudaMemoryTypeUnregistered)
            return cudrv_refuse(cudaErrorInvalidValue, "", "is bound to memory that CUDA did not allocate",
                                "bind what cudaMalloc gave, before it is freed");
        if (cudrv_allocation_of(&start, &whole, memory) != cudaSuccess)
            return cudaSuccess;
    }
    left = start + whole - (size_t)memory;
    *size = *size < left ? *size : left;
    return cudaSuccess;
}

static __inline cudaError_t cudrv_bind_linear(size_t *offset, const struct textureReference *reference,
                                              const void *memory, const struct cudaChannelFormatDesc *format,
                                              size_t size)
{
    const size_t texel = cudrv_texel_size(format);
    struct cudaResourceDesc resource = cudrv_resource(cudaResourceTypeLinear);
    const int is_any_size = size == ~0u;
    size_t distance = 0, texels;
    if (texel == 0)
        return cudaErrorInvalidChannelDescriptor;
    CUDRV_TRY(cudrv_misalignment(&distance, offset, memory));
    if (memory && size >= texel)
        CUDRV_TRY(cudrv_fit_allocation(&size, memory));
    /* Programs bind an empty array and never fetch from it. */
    if (!memory || size < texel)
        return cudrv_bind(reference, &resource, 0);
    texels = (distance + size) / texel;
    /* The default size means all that a texture can reach. */
    if (is_any_size) {
        int device = 0;
        size_t most = 0;
        CUDRV_TRY(cudaGetDevice(&device));
        CUDRV_TRY(cudaDeviceGetTexture1DLinearMaxWidth(&most, format, device));
        texels = texels < most ? texels : most;
    }
    resource.res.linear.devPtr = (void *)((size_t)memory - distance);
    resource.res.linear.desc = *format;
    resource.res.linear.sizeInBytes = texels * texel;
    return cudrv_bind(reference, &resource, distance);
}

static __inline cudaError_t cudrv_bind_rows(size_t *offset, const struct textureReference *reference,
                                            const void *memory, const struct cudaChannelFormatDesc *format,
                                            size_t width, size_t height, size_t pitch)
{
    const size_t texel = cudrv_texel_size(format);
    struct cudaResourceDesc resource = cudrv_resource(cudaResourceTypePitch2D);
    size_t distance = 0;
    if (texel == 0)
        return cudaErrorInvalidChannelDescriptor;
    CUDRV_TRY(cudrv_misalignment(&distance, offset, memory));
    resource.res.pitch2D.devPtr = (void *)((size_t)memory - distance);
    resource.res.pitch2D.desc = *format;
    resource.res.pitch2D.width = width + distance / texel;
    resource.res.pitch2D.height = height;
    /* The pitch of a single row went unchecked. */
    resource.res.pitch2D.pitchInBytes =
        height == 1 && width ? (distance + width * texel + 511) / 512 * 512 : pitch;
    return cudrv_bind(reference, &resource, distance);
}

static __inline cudaError_t cudaBindTexture(size_t *offset, const struct textureReference *reference,
                                            const void *memory, const struct cudaChannelFormatDesc *format,
                                            size_t size CUDRV_ANY_SIZE)
{
    return cudrv_as_last_error(cudrv_bind_linear(offset, reference, memory, format, size));
}

static __inline cudaError_t cudaBindTexture2D(size_t *offset, const struct textureReference *reference,
                                              const void *memory, const struct cudaChannelFormatDesc *format,
                                              size_t width, size_t height, size_t pitch)
{
    return cudrv_as_last_error(cudrv_bind_rows(offset, reference, memory, format, width, height, pitch));
}

/* An array knows its format, so the argument that repeats it goes unread. */
static __inline cudaError_t cudaBindTextureToArray(const struct textureReference *reference,
                                                   cudaArray_const_t array,
                                                   const struct cudaChannelFormatDesc *format)
{
    struct cudaResourceDesc resource = cudrv_resource(cudaResourceTypeArray);
    (void)format;
    resource.res.array.array = (cudaArray_t)(size_t)array;
    return cudrv_as_last_error(cudrv_bind(reference, &resource, 0));
}

static __inline cudaError_t cudaBindTextureToMipmappedArray(const struct textureReference *reference,
                                                            cudaMipmappedArray_const_t array,
                                                            const struct cudaChannelFormatDesc *format)
{
    struct cudaResourceDesc resource = cudrv_resource(cudaResourceTypeMipmappedArray);
    (void)format;
    resource.res.mipmap.mipmap = (cudaMipmappedArray_t)(size_t)array;
    return cudrv_as_last_error(cudrv_bind(reference, &resource, 0));
}

/* Whether the texture is bound on the current device, and if so at what offset. */
static __inline int cudrv_is_bound(const struct textureReference *reference, size_t *offset)
{
    struct cudrv_registry *const registry = cudrv_registry_of(reference);
    const struct cudrv_binding *binding;
    int bound;
    cudrv_lock(registry);
    binding = (const struct cudrv_binding *)cudrv_list_at(registry->references, reference);
    bound = binding && binding->bound && binding->bound & cudrv_device_bit();
    if (bound)
        *offset = binding->offset;
    cudrv_unlock(registry);
    return bound;
}

static __inline cudaError_t cudaUnbindTexture(const struct textureReference *reference)
{
    const struct cudaResourceDesc nothing = cudrv_resource(cudaResourceTypeLinear);
    size_t offset;
    if (reference && !cudrv_is_bound(reference, &offset))
        return cudaSuccess;
    return cudrv_as_last_error(cudrv_bind(reference, &nothing, 0));
}

static __inline cudaError_t cudaGetTextureAlignmentOffset(size_t *offset,
                                                          const struct textureReference *reference)
{
    if (!offset || !reference)
        return cudrv_as_last_error(cudaErrorInvalidValue);
    return cudrv_as_last_error(cudrv_is_bound(reference, offset) ? cudaSuccess
                                                                 : cudaErrorInvalidTextureBinding);
}

static __inline cudaError_t cudaGetTextureReference(const struct textureReference **reference,
                                                    const void *symbol)
{
    const void *const found = cudrv_reference_of(symbol);
    if (!reference || !found)
        return cudrv_as_last_error(cudaErrorInvalidTexture);
    *reference = (const struct textureReference *)found;
    return cudaSuccess;
}

static __inline cudaError_t cudaGetSurfaceReference(const struct surfaceReference **reference,
                                                    const void *symbol)
{
    const void *const found = cudrv_reference_of(symbol);
    if (!reference || !found)
        return cudrv_as_last_error(cudaErrorInvalidSurface);
    *reference = (const struct surfaceReference *)found;
    return cudaSuccess;
}

static __inline cudaError_t cudaBindSurfaceToArray(const struct surfaceReference *reference,
                                                   cudaArray_const_t array,
                                                   const struct cudaChannelFormatDesc *format)
{
    struct cudaResourceDesc resource = cudrv_resource(cudaResourceTypeArray);
    struct cudrv_binding *binding;
    cudaError_t status;
    (void)format;
    resource.res.array.array = (cudaArray_t)(size_t)array;
    cudrv_lock(&cudrv_own_registry);
    binding = (struct cudrv_binding *)cudrv_list_at(cudrv_own_registry.references, reference);
    status = binding ? binding->apply(binding, NULL, &resource) : cudaErrorInvalidSurface;
    cudrv_unlock(&cudrv_own_registry);
    return cudrv_as_last_error(status);
}

#ifdef __cplusplus
extern "C++" {

/* This finds a texture of another shared object too. */
static inline cudaError_t cudaGetTextureReference(const textureReference **reference,
                                                  const textureReference *symbol)
{
    if (!reference || !symbol)
        return cudrv_as_last_error(cudaErrorInvalidTexture);
    *reference = symbol;
    return cudaSuccess;
}

static inline cudaError_t cudaUnbindTexture(const textureReference &reference)
{
    return cudaUnbindTexture(&reference);
}

static inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                          const void *memory, const cudaChannelFormatDesc &format,
                                          size_t size = ~0u)
{
    return cudaBindTexture(offset, &reference, memory, &format, size);
}

static inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                          const void *memory, size_t size = ~0u)
{
    return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, size);
}

static inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                            const void *memory, const cudaChannelFormatDesc &format,
                                            size_t width, size_t height, size_t pitch)
{
    return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}

static inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                            const void *memory, size_t width, size_t height, size_t pitch)
{
    return cudaBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}

static inline cudaError_t
cudaBindTextureToArray(const textureReference &reference, cudaArray_const_t array,
                       const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindTextureToArray(&reference, array, &format);
}

/* The form of CUDA 1.0. */
static inline cudaError_t cudaBindTexture(const textureReference &reference, cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindTextureToArray(&reference, array, &format);
}

static inline cudaError_t
cudaBindTextureToMipmappedArray(const textureReference &reference, cudaMipmappedArray_const_t array,
                                const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindTextureToMipmappedArray(&reference, array, &format);
}

static inline cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const textureReference &reference)
{
    return cudaGetTextureAlignmentOffset(offset, &reference);
}

static inline cudaError_t
cudaBindSurfaceToArray(const surfaceReference &reference, cudaArray_const_t array,
                       const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindSurfaceToArray(&reference, array, &format);
}
}
#endif

#undef CUDRV_ANY_SIZE
#endif
