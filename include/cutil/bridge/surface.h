/* surface<>, which CUDA 12 removed. It compiles to a .surfref, as it did. */
#ifndef CUDRV_BRIDGE_SURFACE_H
#define CUDRV_BRIDGE_SURFACE_H

#include "driver_handle.h"

static inline cudaError_t cudrv_apply_surfref(cudrv_binding *binding, const textureReference *,
                                              const cudaResourceDesc *resource)
{
    CUDRV_TRY(cudrv_find_handle(binding, true));
    if (binding->handle)
        CUDRV_TRY_DRIVER(cuSurfRefSetArray, (void *, void *, unsigned), binding->handle,
                         resource->res.array.array, 0);
    return cudaSuccess;
}

/* nvcc still emits a call of this for each surface, but the runtime no longer has it. */
extern "C" {
static inline void __cudaRegisterSurface(void **module, const surfaceReference *reference, const void **name,
                                         const char *, int, int)
{
    cudrv_register_reference(module, reference, (const char *)name, cudrv_apply_surfref);
}
}

extern "C++" {

template <class T, int shape = cudaSurfaceType1D>
struct __device_builtin_surface_type__ surface : surfaceReference {
    __host__ surface(cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) { channelDesc = format; }
};

#define CUDRV_SURFACE_PARAMETERS(shape, ...)                                                                 \
    surface<void, cudaSurfaceType##shape> reference, __VA_ARGS__,                                            \
        cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap
#define CUDRV_LIST(...) __VA_ARGS__
#define CUDRV_SURFACE_ACCESS(shape, parameters, ...)                                                         \
    template <class T>                                                                                       \
    CUDRV_REFERENCE_ACCESS void surf##shape##read(T *result,                                                 \
                                                  CUDRV_SURFACE_PARAMETERS(shape, CUDRV_LIST parameters))    \
    {                                                                                                        \
        __nv_tex_surf_handler("__isurf" #shape "read", result, reference, __VA_ARGS__, boundary);            \
    }                                                                                                        \
    template <class T>                                                                                       \
    CUDRV_REFERENCE_ACCESS T surf##shape##read(CUDRV_SURFACE_PARAMETERS(shape, CUDRV_LIST parameters))       \
    {                                                                                                        \
        T result;                                                                                            \
        surf##shape##read(&result, reference, __VA_ARGS__, boundary);                                        \
        return result;                                                                                       \
    }                                                                                                        \
    template <class T>                                                                                       \
    CUDRV_REFERENCE_ACCESS void surf##shape##write(T value,                                                  \
                                                   CUDRV_SURFACE_PARAMETERS(shape, CUDRV_LIST parameters))   \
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
