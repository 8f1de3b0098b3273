/* surface<>, which CUDA 12 removed. It compiles to a .surfref, and so needs no macro. */
#ifndef CUDRV_BRIDGE_SURFACE_H
#define CUDRV_BRIDGE_SURFACE_H

#include "driver_handle.h"

extern "C++" {

struct surfaceReference {
    cudaChannelFormatDesc channelDesc;
};

template <class T, int shape = cudaSurfaceType1D>
struct __device_builtin_surface_type__ surface : surfaceReference {
};

/* An array knows its format, so the argument that repeats it goes unread. */
static inline cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                                 const cudaChannelFormatDesc *)
{
    if (!reference)
        return cudaErrorInvalidSurface;
    void *surfref;
    CUDRV_TRY(cudrv_find_reference(surfref, reference, cudrv_get_surfref));
    return surfref ? (cudaError_t)cudrv_set_surfref(surfref, array, 0) : cudaSuccess;
}

static inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &reference, cudaArray_const_t array,
                                                 const cudaChannelFormatDesc &format = {})
{
    return cudaBindSurfaceToArray(&reference, array, &format);
}

inline cudaError_t cudaGetSurfaceReference(const surfaceReference **reference, const void *symbol)
{
    if (!reference || !symbol)
        return cudaErrorInvalidSurface;
    *reference = static_cast<const surfaceReference *>(symbol);
    return cudaSuccess;
}

static inline cudaError_t cudaGetSurfaceReference(const surfaceReference **reference, const char *name)
{
    return cudaGetSurfaceReference(reference, cudrv_find_symbol(name));
}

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

#endif
