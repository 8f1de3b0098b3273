/* Texture and surface references as programs used them, with no cutil header.
 * Built for each route: as it is, and with CUDRV_TEXTURE_OBJECTS. */
#include <algorithm>
#include <vector>

#include "../harness.h"
#include "results.cuh"

#define TRY(call)                                                                                            \
    if (const cudaError_t status = (call))                                                                   \
    report(#call, false, cudaGetErrorString(status))

texture<float> line;
static texture<int2, 1, cudaReadModeElementType> pairs;
texture<uchar4, 1, cudaReadModeNormalizedFloat> colours;
#ifdef CUDRV_TEXTURE_OBJECTS
texture<float, 1> ramp;
#else
texture<float, 1> ramp(1, cudaFilterModePoint, cudaAddressModeWrap);
#endif
texture<float, 2> image;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> grey;
texture<float, 3> volume;
texture<float, cudaTextureType2DLayered> layers;
texture<float> never_fetched;
surface<void, 2> canvas;

namespace scene
{
texture<short, 1> heights;
}

/* bind_by_name.c */
extern "C" cudaError_t bind_by_name(const char *name, const void *memory, size_t size);

/* Element i is i. */
static float *counting(size_t count)
{
    std::vector<float> values(count);
    for (size_t i = 0; i < count; ++i)
        values[i] = float(i);
    float *memory = nullptr;
    TRY(cudaMalloc(&memory, count * sizeof(float)));
    TRY(cudaMemcpy(memory, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
    return memory;
}

/* Rows of four, counting up; a height or depth of 0 leaves that axis out. */
static cudaArray *counting_array(size_t height, size_t depth, unsigned flags = 0)
{
    cudaMemcpy3DParms copy = {};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    TRY(cudaMalloc3DArray(&copy.dstArray, &format, make_cudaExtent(4, height, depth), flags));
    copy.extent = make_cudaExtent(4, height ? height : 1, depth ? depth : 1);
    copy.srcPtr = make_cudaPitchedPtr(counting(96), 4 * sizeof(float), 4, copy.extent.height);
    copy.kind = cudaMemcpyDeviceToDevice;
    TRY(cudaMemcpy3D(&copy));
    return copy.dstArray;
}

template <class T> static T *upload(T value)
{
    T *memory = nullptr;
    TRY(cudaMalloc(&memory, sizeof value));
    TRY(cudaMemcpy(memory, &value, sizeof value, cudaMemcpyHostToDevice));
    return memory;
}

__global__ void fetch_line(int index, int slot = 0)
{
    results[slot] = tex1Dfetch(line, index);
}

__global__ void fetch_late(int slot)
{
    for (const long long start = clock64(); clock64() - start < 2000000;) {
    }
    results[slot] = tex1Dfetch(line, 1);
}

__global__ void fetch_types()
{
    const float4 colour = tex1Dfetch(colours, 0);
    results[0] = tex1Dfetch(pairs, 0).y;
    results[1] = colour.x;
    results[2] = colour.w;
    results[3] = tex1Dfetch(scene::heights, threadIdx.x);
}

template <class T, int shape> static cudaError_t bind_whole(texture<T, shape> &reference, const T *memory)
{
    return cudaBindTexture(0, reference, memory, sizeof(T));
}

static void linear_memory()
{
    float *const memory = counting(1024);
    TRY(cudaBindTexture(NULL, line, memory, 8 * sizeof(float)));
    fetch_line<<<1, 1>>>(7);
    fetch_line<<<1, 1>>>(8, 1);
    EXPECT("tex1Dfetch reads an element, and 0 past the end", results_are({7, 0}));

    TRY(cudaBindTexture(0, line, memory));
    fetch_line<<<1, 1>>>(1000);
    EXPECT("a binding with no size reaches the whole array", results_are({1000}));

    size_t offset = 0, asked = 0;
    TRY(cudaBindTexture(&offset, line, memory + 3, line.channelDesc, 4 * sizeof(float)));
    TRY(cudaGetTextureAlignmentOffset(&asked, line));
    fetch_line<<<1, 1>>>(int(offset / sizeof(float)) + 3);
    EXPECT("an unaligned binding gives its offset", offset == 12 && asked == 12 && results_are({6}));
    EXPECT("an unaligned binding must ask for it",
           cudaBindTexture(0, line, memory + 3, 4) == cudaErrorInvalidValue &&
               cudaGetLastError() != cudaSuccess);

    for (int slot = 0; slot < 3; ++slot) {
        TRY(cudaBindTexture(0, line, memory + 128 * slot, 512));
        fetch_late<<<1, 1>>>(slot);
        TRY(cudaUnbindTexture(line));
    }
    EXPECT("a running kernel keeps the binding that it was launched with", results_are({1, 129, 257}));

    TRY(bind_by_name("line", memory + 256, 512));
    fetch_line<<<1, 1>>>(2);
    EXPECT("a C file binds by name", results_are({258}));
    EXPECT("an unknown name is an error",
           bind_by_name("lime", memory, 4) == cudaErrorInvalidTexture && cudaGetLastError() != cudaSuccess);

    TRY(bind_whole(pairs, upload(make_int2(1, -70000))));
    TRY(bind_whole(scene::heights, upload<short>(-5)));
    TRY(cudaBindTexture(0, colours, upload(make_uchar4(51, 0, 0, 255)), 4));
    fetch_types<<<1, 1>>>();
    EXPECT("vectors, integers and normalised reads", results_are({-70000, 0.2f, 1, -5}));
    TRY(bind_whole(scene::heights, upload<short>(-6)));
    TRY(cudaBindTexture(0, colours, upload(make_uchar4(102, 0, 0, 0)), 4));
    fetch_types<<<1, 1>>>();
    EXPECT("the same, bound again", results_are({-70000, 0.4f, 0, -6}));

    EXPECT("an unused texture and an empty array bind",
           cudaBindTexture(0, never_fetched, memory, 4) == cudaSuccess &&
               cudaBindTexture(0, line, NULL, 0) == cudaSuccess);
}

template <class T, class R>
__device__ __noinline__ R sample(const texture<T, 2, cudaReadModeNormalizedFloat> from, float x)
{
    return tex2D(from, x, 0);
}

__global__ void fetch_image(float x, float y, int slot = 0)
{
    results[slot] = tex2D(image, x, y);
}

__global__ void fetch_shapes()
{
    results[0] = tex1D(ramp, 1.625f);
    results[1] = tex3D(volume, 1, 2, 3);
    results[2] = tex2DLayered(layers, 3.5, 0.5, 1);
    results[3] = sample<unsigned char, float>(grey, 0);
    results[4] = tex2Dgather(image, 1, 1).x;
}

static void modes()
{
    TRY(cudaBindTextureToArray(image, counting_array(4, 0)));
    fetch_image<<<1, 1>>>(1, 2);
    fetch_image<<<1, 1>>>(9, 0, 1);
    EXPECT("by default a texture picks a point and clamps", results_are({9, 3}));

    image.filterMode = cudaFilterModeLinear;
    fetch_image<<<1, 1>>>(1, 1);
    EXPECT("a filter set after binding takes effect",
           image.filterMode == cudaFilterModeLinear && results_are({2.5f}));

    TRY(cudaUnbindTexture(image));
    TRY(cudaBindTexture2D(NULL, image, counting(1024), 100, 8, 512));
    fetch_image<<<1, 1>>>(1, 1);
    TRY(cudaBindTextureToArray(image, counting_array(4, 0)));
    fetch_image<<<1, 1>>>(1, 1, 1);
    EXPECT("and lasts through other bindings", results_are({64.5f, 2.5f}));

    image.filterMode = cudaFilterModePoint;
    image.normalized = true;
    image.addressMode[0] = image.addressMode[1] = cudaAddressModeWrap;
    fetch_image<<<1, 1>>>(1.3f, -0.1f);
    image.addressMode[0] = cudaAddressModeBorder;
    fetch_image<<<1, 1>>>(1.3f, -0.1f, 1);
    image.addressMode[0] = cudaAddressModeMirror;
    fetch_image<<<1, 1>>>(1.3f, -0.1f, 2);
    EXPECT("normalised coordinates wrap, meet a border and mirror", results_are({13, 0, 14}));

    /* The array is gone while the texture is still bound to it. */
    cudaArray *const freed = counting_array(4, 0);
    TRY(cudaBindTextureToArray(image, freed));
    TRY(cudaFreeArray(freed));
    image.normalized = false;
    TRY(cudaBindTexture2D(NULL, &image, counting(1024), &image.channelDesc, 100, 8, 512));
    fetch_image<<<1, 1>>>(5, 2);
    EXPECT("pitched memory binds after a freed array", results_are({261}));
}

static void shapes()
{
    cudaArray *pixel = nullptr;
    const unsigned char shade = 102;
    TRY(cudaMallocArray(&pixel, &grey.channelDesc, 1, 1));
    TRY(cudaMemcpy2DToArray(pixel, 0, 0, &shade, 1, 1, 1, cudaMemcpyHostToDevice));
    TRY(cudaBindTextureToArray(grey, pixel, cudaCreateChannelDesc<unsigned char>()));
#ifdef CUDRV_TEXTURE_OBJECTS
    ramp.normalized = 1;
    ramp.addressMode[0] = cudaAddressModeWrap;
#endif
    TRY(cudaBindTextureToArray(ramp, counting_array(0, 0)));
    TRY(cudaBindTextureToArray(volume, counting_array(4, 4)));
    TRY(cudaBindTextureToArray(layers, counting_array(4, 2, cudaArrayLayered)));
    TRY(cudaBindTextureToArray(image, counting_array(4, 0, cudaArrayTextureGather)));
    fetch_shapes<<<1, 1>>>();
    EXPECT("1D with constructor settings, 3D, layers, a parameter and a gather",
           results_are({2, 57, 19, 0.4f, 4}));
}

__global__ void paint()
{
    float surface;
    surf2Dread(&surface, canvas, 2 * sizeof(float), 1);
    surf2Dwrite(surface + surf2Dread<float>(canvas, 4, 0), canvas, 0, 3, cudaBoundaryModeTrap);
}

static void surfaces()
{
    cudaArray *const array = counting_array(4, 0, cudaArraySurfaceLoadStore);
    const surfaceReference *named = nullptr;
    TRY(cudaGetSurfaceReference(&named, "canvas"));
    TRY(cudaBindSurfaceToArray(canvas, array));
    TRY(cudaBindTextureToArray(image, array));
    paint<<<1, 1>>>();
    fetch_image<<<1, 1>>>(0, 3);
    EXPECT("a surface reads and writes", named == &canvas && results_are({7}));
}

texture<float, 2> pyramid;
texture<float, cudaTextureTypeCubemap> cube;

__global__ void fetch_levels()
{
    results[0] = tex2DLod(pyramid, 0.1f, 0.1f, 0);
    results[1] = tex2DLod(pyramid, 0.1f, 0.1f, 1);
    results[2] = tex2DGrad(pyramid, 0.1f, 0.1f, make_float2(0.5f, 0), make_float2(0, 0.5f));
    results[3] = texCubemap(cube, -1, 0.9f, -0.9f);
}

static void mipmaps_and_cubemaps()
{
    cudaMipmappedArray_t levels = nullptr;
    TRY(cudaMallocMipmappedArray(&levels, &pyramid.channelDesc, make_cudaExtent(4, 4, 0), 2));
    for (unsigned level = 0; level < 2; ++level) {
        cudaArray_t array = nullptr;
        const size_t side = 4 >> level, row = side * sizeof(float);
        TRY(cudaGetMipmappedArrayLevel(&array, levels, level));
        TRY(cudaMemcpy2DToArray(array, 0, 0, counting(64) + 10 + 10 * level, row, row, side,
                                cudaMemcpyDeviceToDevice));
    }
    pyramid.normalized = 1;
    pyramid.maxMipmapLevelClamp = 1;
    TRY(cudaBindTextureToMipmappedArray(pyramid, levels));
    TRY(cudaBindTextureToArray(cube, counting_array(4, 6, cudaArrayCubemap)));
    fetch_levels<<<1, 1>>>();
    EXPECT("a level, a gradient and a cubemap", results_are({10, 20, 20, 16}));
}

texture<float, cudaTextureType1DLayered> strips;
texture<float, cudaTextureTypeCubemapLayered> cubes;
surface<void, 1> rod;
surface<void, 3> block;
surface<void, cudaSurfaceType1DLayered> rods;
surface<void, cudaSurfaceType2DLayered> sheets;
surface<void, cudaSurfaceTypeCubemap> box;
surface<void, cudaSurfaceTypeCubemapLayered> boxes;

/* The rest of the two families, only compiled. */
__global__ void other_shapes(float x)
{
    results[0] = tex1DLayered(strips, x, 0) + texCubemap(cube, x, x, x) +
                 texCubemapLayered(cubes, x, x, x, 0) + tex1DLod(ramp, x, x) + tex2DLod(image, x, x, x) +
                 tex3DLod(volume, x, x, x, x) + tex1DLayeredLod(strips, x, 0, x) +
                 tex2DLayeredLod(layers, x, x, 0, x) + texCubemapLod(cube, x, x, x, x) +
                 texCubemapLayeredLod(cubes, x, x, x, 0, x);
    const float2 dx = {x, x};
    const float4 dz = {x, x, x, x};
    results[1] = tex1DGrad(ramp, x, x, x) + tex3DGrad(volume, x, x, x, dz, dz) +
                 tex1DLayeredGrad(strips, x, 0, x, x) + tex2DLayeredGrad(layers, x, x, 0, dx, dx) +
                 texCubemapGrad(cube, x, x, x, dz, dz) + texCubemapLayeredGrad(cubes, x, x, x, 0, dz, dz);
    surf1Dwrite(surf3Dread<int>(block, 0, 0, 0), rod, 0);
    surf3Dwrite(surf1Dread<int>(rod, 4), block, 4, 0, 0);
    surf1DLayeredwrite(surf2DLayeredread<uchar4>(sheets, 0, 0, 0), rods, 0, 0);
    surf2DLayeredwrite(surf1DLayeredread<uchar4>(rods, 4, 0), sheets, 4, 0, 0);
    surfCubemapwrite(surfCubemapLayeredread<float2>(boxes, 0, 0, 0), box, 0, 0, 0);
    surfCubemapLayeredwrite(surfCubemapread<float2>(box, 8, 0, 0), boxes, 8, 0, 0);
}

/* The runtime hands out the same object numbers again, and no binding may destroy another's. */
static void after_reset()
{
    TRY(cudaThreadExit());
    TRY(cudaBindTextureToArray(image, counting_array(4, 0)));
    TRY(cudaBindTexture(0, line, counting(8), 32));
    TRY(cudaBindTexture(0, colours, counting(8), 32));
    fetch_image<<<1, 1>>>(1, 1);
    fetch_line<<<1, 1>>>(3, 1);
    EXPECT("textures bind again after a reset", results_are({5, 3}));
}

/* The bridges leave cuda.h out, so a program may declare the driver itself. */
typedef int CUresult;

#ifdef CUDRV_TEXTURE_OBJECTS
__device__ float fetch_through(const texture<float> &reference)
{
    return tex1Dfetch(reference, 5);
}

__global__ void fetch_by_reference()
{
    results[0] = fetch_through(line);
}

static void this_route_alone()
{
    fetch_by_reference<<<1, 1>>>();
    EXPECT("device code takes a texture by reference", results_are({5}));
}
#else
texture<float, 1> halves(0, cudaFilterModePoint, cudaAddressModeClamp, cudaCreateChannelDescHalf());
typedef texture<float> Table;
Table table;
struct Material {
    int texture, row;
};

__global__ void fetch_table(Material material)
{
    results[0] = tex1Dfetch(table, material.texture + material.row);
    results[1] = tex1Dfetch(halves, 0);
}

static void this_route_alone()
{
    TRY(cudaBindTexture(0, halves, upload<unsigned short>(0xc000), 2));
    TRY(cudaBindTexture(0, table, counting(8), 32));
    fetch_table<<<1, 1>>>({2, 3});
    EXPECT("a typedef, `texture` as a name, and a format in the constructor", results_are({5, -2}));
}
#endif

static bool fails_with(cudaError_t expected, cudaError_t status)
{
    return status == expected && cudaGetLastError() != cudaSuccess;
}

texture<int, 2> labels;

/* CUDA 11.8 does the same, but for one of the codes. */
static void limits_and_mistakes()
{
    float *const first = counting(128), *const second = counting(128);
    TRY(cudaBindTexture(0, line, std::min(first, second)));
    fetch_line<<<1, 1>>>(129);
    fetch_line<<<1, 1>>>(1 << 26, 1);
    TRY(cudaBindTexture(0, line, std::min(first, second), size_t(1) << 36));
    fetch_line<<<1, 1>>>(129, 2);
    fetch_line<<<1, 1>>>(127, 3);
    EXPECT("a binding ends with its allocation", results_are({0, 0, 0, 127}));

    TRY(cudaBindTexture2D(0, image, first, 5, 1, 20));
    fetch_image<<<1, 1>>>(3, 0);
    EXPECT("a single row may have any pitch", results_are({3}));

    alignas(4096) static float on_host[4];
    EXPECT("host memory is refused",
           fails_with(cudaErrorInvalidValue, cudaBindTexture(0, line, on_host, 16)));
    EXPECT("other channels are refused",
           fails_with(cudaErrorInvalidValue,
                      cudaBindTexture(0, line, first, cudaCreateChannelDesc<float2>(), 16)));
    EXPECT("but not if a texel has the same size",
           cudaBindTexture(0, never_fetched, first, cudaCreateChannelDesc<uchar4>(), 16) == cudaSuccess);
    const textureReference copy = line;
    EXPECT("a copy is refused",
           fails_with(cudaErrorInvalidTexture, cudaBindTexture(0, &copy, first, &copy.channelDesc, 16)));

    TRY(cudaBindTexture2D(0, labels, first, 4, 1, 512));
    labels.filterMode = cudaFilterModeLinear;
    fetch_line<<<1, 1>>>(0);
    EXPECT("a launch reports a filter on integers", cudaGetLastError() != cudaSuccess);
    TRY(cudaUnbindTexture(labels));
}

int main()
{
    limits_and_mistakes();
    linear_memory();
    modes();
    shapes();
    surfaces();
    mipmaps_and_cubemaps();
    after_reset();
    this_route_alone();
    return failures != 0;
}
