/* texture<>, which CUDA 12 removed, and the device functions that take it. */
#ifndef CUDRV_BRIDGE_TEXTURE_H
#define CUDRV_BRIDGE_TEXTURE_H

#include "texref.h"

extern "C++" {

/* What an element type is made of, and what fetching it gives. */
template <class T> struct cudrv_texel;

#define CUDRV_TEXEL(T, Channel, count, Normalized, Gathered, Kind)                                           \
    template <> struct cudrv_texel<T> {                                                                      \
        typedef Normalized normalized;                                                                       \
        typedef Gathered gathered;                                                                           \
        enum { bits = 8 * sizeof(Channel), channels = count, kind = cudaChannelFormatKind##Kind };           \
    };
#define CUDRV_TEXELS(Channel, stem, Kind)                                                                    \
    CUDRV_TEXEL(Channel, Channel, 1, float, stem##4, Kind)                                                   \
    CUDRV_TEXEL(stem##1, Channel, 1, float1, stem##4, Kind)                                                  \
    CUDRV_TEXEL(stem##2, Channel, 2, float2, stem##4, Kind)                                                  \
    CUDRV_TEXEL(stem##4, Channel, 4, float4, stem##4, Kind)
CUDRV_TEXELS(signed char, char, Signed)
CUDRV_TEXELS(unsigned char, uchar, Unsigned)
CUDRV_TEXELS(short, short, Signed)
CUDRV_TEXELS(unsigned short, ushort, Unsigned)
CUDRV_TEXELS(int, int, Signed)
CUDRV_TEXELS(unsigned, uint, Unsigned)
CUDRV_TEXELS(float, float, Float)
#ifdef __CHAR_UNSIGNED__
CUDRV_TEXEL(char, char, 1, float, uchar4, Unsigned)
#else
CUDRV_TEXEL(char, char, 1, float, char4, Signed)
#endif
#undef CUDRV_TEXELS
#undef CUDRV_TEXEL

/* Any other type could be declared, and never fetched. */
template <class T> struct cudrv_texel {
    enum { bits = 0, channels = 0, kind = cudaChannelFormatKindNone };
};

template <class T, cudaTextureReadMode> struct cudrv_fetch {
    typedef T texel;
    typedef typename cudrv_texel<T>::gathered gathered;
};
template <class T> struct cudrv_fetch<T, cudaReadModeNormalizedFloat> {
    typedef typename cudrv_texel<T>::normalized texel;
    typedef float4 gathered;
};
}

#define CUDRV_CHANNEL(T, index) (cudrv_texel<T>::channels > index ? (int)cudrv_texel<T>::bits : 0)
#define CUDRV_FORMAT(T)                                                                                      \
    {                                                                                                        \
        CUDRV_CHANNEL(T, 0), CUDRV_CHANNEL(T, 1), CUDRV_CHANNEL(T, 2), CUDRV_CHANNEL(T, 3),                  \
            (cudaChannelFormatKind)cudrv_texel<T>::kind                                                      \
    }

#ifndef CUDRV_TEXTURE_OBJECTS
#define CUDRV_TEXTURE texture
#define CUDRV_FETCH(name, result, reference, ...)                                                            \
    __nv_tex_surf_handler("__i" #name, result, reference, __VA_ARGS__)
#define CUDRV_FETCH_GRAD(name, result, reference, ...)                                                       \
    __nv_tex_surf_handler("__i" #name "_v2", result, reference, __VA_ARGS__, &dx, &dy)

extern "C++" {
template <class T> inline cudaChannelFormatDesc cudrv_format_of()
{
    const cudaChannelFormatDesc format = CUDRV_FORMAT(T);
    return format;
}

template <class T, int shape = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __device_builtin_texture_type__ texture : textureReference {
    /* Inlined, or another shared object's copy could run and name the wrong registry. */
    __host__ __attribute__((always_inline))
    texture(int normalize = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
            cudaTextureAddressMode address = cudaAddressModeClamp,
            cudaChannelFormatDesc format = cudrv_format_of<T>())
        : textureReference()
    {
        normalized = normalize;
        filterMode = filter;
        addressMode[0] = addressMode[1] = addressMode[2] = address;
        channelDesc = format;
        cudrv_read_mode = mode;
        cudrv_owner = &cudrv_own_registry;
    }
};
}
#else
#define CUDRV_TEXTURE cudrv_texture
#define CUDRV_FETCH(name, result, reference, ...) name(result, reference.cudrv_object, __VA_ARGS__)
#define CUDRV_FETCH_GRAD(name, result, reference, ...)                                                       \
    CUDRV_FETCH(name, result, reference, __VA_ARGS__, dx, dy)

extern "C++" {
/* It takes no settings: nvcc would give them to the device's copy alone, and they would be lost. */
template <class T, int shape = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct cudrv_texture : textureReference {
    constexpr __host__ __device__ cudrv_texture()
        : textureReference{0,
                           cudaFilterModePoint,
                           {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
                           CUDRV_FORMAT(T),
                           0,
                           0,
                           cudaFilterModePoint,
                           0,
                           0,
                           0,
                           0,
                           mode,
                           nullptr,
                           0}
    {
    }
};
}
#endif
#undef CUDRV_FORMAT
#undef CUDRV_CHANNEL

#define CUDRV_LIST(...) __VA_ARGS__
#define CUDRV_FETCHER(FETCH, name, shape, Result, parameters, arguments)                                     \
    extern "C++" {                                                                                           \
    template <class T, cudaTextureReadMode mode>                                                             \
    CUDRV_REFERENCE_ACCESS typename cudrv_fetch<T, mode>::Result                                             \
    name(CUDRV_TEXTURE<T, cudaTextureType##shape, mode> reference, CUDRV_LIST parameters)                    \
    {                                                                                                        \
        typename cudrv_fetch<T, mode>::Result result;                                                        \
        FETCH(name, &result, reference, CUDRV_LIST arguments);                                               \
        return result;                                                                                       \
    }                                                                                                        \
    }
#define CUDRV_FETCH_SLOPE(name, result, reference, ...)                                                      \
    CUDRV_FETCH(name, result, reference, __VA_ARGS__, dx, dy)
#define CUDRV_FETCHERS(shape, parameters, arguments, Gradient, FETCH_GRAD)                                   \
    CUDRV_FETCHER(CUDRV_FETCH, tex##shape, shape, texel, parameters, arguments)                              \
    CUDRV_FETCHER(CUDRV_FETCH, tex##shape##Lod, shape, texel, (CUDRV_LIST parameters, float level),          \
                  (CUDRV_LIST arguments, level))                                                             \
    CUDRV_FETCHER(FETCH_GRAD, tex##shape##Grad, shape, texel,                                                \
                  (CUDRV_LIST parameters, Gradient dx, Gradient dy), arguments)
CUDRV_FETCHER(CUDRV_FETCH, tex1Dfetch, 1D, texel, (int x), (x))
CUDRV_FETCHER(CUDRV_FETCH, tex2Dgather, 2D, gathered, (float x, float y, int channel = 0), (x, y, channel))
CUDRV_FETCHERS(1D, (float x), (x), float, CUDRV_FETCH_SLOPE)
CUDRV_FETCHERS(2D, (float x, float y), (x, y), float2, CUDRV_FETCH_GRAD)
CUDRV_FETCHERS(3D, (float x, float y, float z), (x, y, z), float4, CUDRV_FETCH_GRAD)
CUDRV_FETCHERS(1DLayered, (float x, int layer), (x, layer), float, CUDRV_FETCH_SLOPE)
CUDRV_FETCHERS(2DLayered, (float x, float y, int layer), (x, y, layer), float2, CUDRV_FETCH_GRAD)
CUDRV_FETCHERS(Cubemap, (float x, float y, float z), (x, y, z), float4, CUDRV_FETCH_GRAD)
CUDRV_FETCHERS(CubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), float4,
               CUDRV_FETCH_GRAD)
#undef CUDRV_FETCHERS
#undef CUDRV_FETCHER
#undef CUDRV_FETCH_SLOPE
#undef CUDRV_FETCH_GRAD
#undef CUDRV_FETCH
#undef CUDRV_LIST
#undef CUDRV_TEXTURE

#ifdef CUDRV_TEXTURE_OBJECTS
/* nvcc warns of __constant__ on a parameter, and of host code that reads or writes the settings. */
#pragma nv_diag_suppress 1835, 20091, 20092
#define texture __constant__ cudrv_texture
#endif

#endif
