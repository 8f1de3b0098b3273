/* texture<>, which CUDA 12 removed, and the device functions that take it. */
#ifndef CUDRV_BRIDGE_TEXTURE_H
#define CUDRV_BRIDGE_TEXTURE_H

#include "texture_reference.h"

extern "C++" {

/* What an element type is made of, and what fetching it gives. */
template <class T> struct cudrv_texel;

#define CUDRV_TEXEL(T, Channel, count, Normalized, Gathered, Kind)                                           \
    template <> struct cudrv_texel<T> {                                                                      \
        typedef Normalized normalized;                                                                       \
        typedef Gathered gathered;                                                                           \
        static constexpr __host__ __device__ cudaChannelFormatDesc format()                                  \
        {                                                                                                    \
            return {8 * sizeof(Channel), count > 1 ? 8 * sizeof(Channel) : 0,                                \
                    count > 2 ? 8 * sizeof(Channel) : 0, count > 2 ? 8 * sizeof(Channel) : 0,                \
                    cudaChannelFormatKind##Kind};                                                            \
        }                                                                                                    \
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
    static constexpr __host__ __device__ cudaChannelFormatDesc format()
    {
        return {0, 0, 0, 0, cudaChannelFormatKindNone};
    }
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

#ifdef CUDRV_TEXREF
#include "texref.h"
#define CUDRV_TEXTURE texture
#define CUDRV_FETCH(name, result, reference, ...)                                                            \
    __nv_tex_surf_handler("__i" #name, result, reference, __VA_ARGS__)
#else
#define CUDRV_TEXTURE cudrv_texture
#define CUDRV_FETCH(name, result, reference, ...) name(result, reference.cudrv_object, __VA_ARGS__)

extern "C++" {
template <class T, int shape = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct cudrv_texture : textureReference {
    constexpr __host__ __device__ cudrv_texture(int normalize = 0,
                                                cudaTextureFilterMode filter = cudaFilterModePoint,
                                                cudaTextureAddressMode address = cudaAddressModeClamp)
        : textureReference(normalize, filter, address, cudrv_texel<T>::format(), mode)
    {
    }
};
}
#endif

#define CUDRV_LIST(...) __VA_ARGS__
#define CUDRV_FETCHER(name, shape, Result, parameters, arguments)                                            \
    extern "C++" template <class T, cudaTextureReadMode mode>                                                \
    __device__ __forceinline__ typename cudrv_fetch<T, mode>::Result name(                                   \
        CUDRV_TEXTURE<T, cudaTextureType##shape, mode> reference, CUDRV_LIST parameters)                     \
    {                                                                                                        \
        typename cudrv_fetch<T, mode>::Result result;                                                        \
        CUDRV_FETCH(name, &result, reference, CUDRV_LIST arguments);                                         \
        return result;                                                                                       \
    }
#define CUDRV_FETCHERS(shape, parameters, arguments)                                                         \
    CUDRV_FETCHER(tex##shape, shape, texel, parameters, arguments)                                           \
    CUDRV_FETCHER(tex##shape##Lod, shape, texel, (CUDRV_LIST parameters, float level),                       \
                  (CUDRV_LIST arguments, level))
CUDRV_FETCHER(tex1Dfetch, 1D, texel, (int x), (x))
CUDRV_FETCHER(tex2Dgather, 2D, gathered, (float x, float y, int channel = 0), (x, y, channel))
CUDRV_FETCHERS(1D, (float x), (x))
CUDRV_FETCHERS(2D, (float x, float y), (x, y))
CUDRV_FETCHERS(3D, (float x, float y, float z), (x, y, z))
CUDRV_FETCHERS(1DLayered, (float x, int layer), (x, layer))
CUDRV_FETCHERS(2DLayered, (float x, float y, int layer), (x, y, layer))
CUDRV_FETCHERS(Cubemap, (float x, float y, float z), (x, y, z))
CUDRV_FETCHERS(CubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer))
#undef CUDRV_FETCHERS
#undef CUDRV_FETCHER
#undef CUDRV_FETCH
#undef CUDRV_LIST
#undef CUDRV_TEXTURE

#ifndef CUDRV_TEXREF
/* On a parameter nvcc ignores __constant__, which is right, and warns. */
#pragma nv_diag_suppress 1835
#define texture __constant__ cudrv_texture
#endif

#endif
