// The kernels and globals of the API tests.

struct alignas(64) Aligned {
    int value;
};

struct Large {
    int values[1000];
};

__device__ int table[4];
__device__ int *cursor;
namespace settings
{
__constant__ float gain;
}

// Names. Each stores a number of its own.
__global__ void blur(int *out)
{
    *out = 1;
}
__global__ void fill(int *out)
{
    *out = 2;
}
__global__ void fill(int *out, int)
{
    *out = 3;
}
template <class T> __global__ void scale(int *out, T)
{
    *out = sizeof(T);
}
template __global__ void scale(int *, float);
template __global__ void scale(int *, double);
namespace filters
{
__global__ void sharpen(int *out)
{
    *out = 5;
}
} // namespace filters
__global__ void sum_globals(int *out)
{
    *out = table[3] + cursor[1] + static_cast<int>(settings::gain);
}

// Arguments.
__global__ void five(int *out, size_t count, float factor, int step, double bias)
{
    *out = static_cast<int>(count * factor + step + bias);
}
extern "C" __global__ void plain(int *out, float factor)
{
    *out = static_cast<int>(factor);
}
__global__ void with_vector(int *out, int4 vector)
{
    *out = vector.x + vector.w;
}
__global__ void with_short(int *out, short value)
{
    *out = value;
}
__global__ void with_aligned(int *out, Aligned first, int last)
{
    *out = first.value + last;
}
// More than 4 KiB needs CUDA 12.1.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
__global__ void with_large(int *out, Large first, Large last)
{
    *out = first.values[0] + last.values[999];
}
#endif
__global__ void ignore(int, const void *) {}
__global__ void nothing() {}
__global__ void leak_heap(void **out)
{
    *out = malloc(64);
}

// Limits.
__global__ void __launch_bounds__(64) bounded(int *out)
{
    *out = 6;
}

__global__ void tiled(int *out)
{
    __shared__ int tile[8000];
    tile[threadIdx.x] = 7;
    __syncthreads();
    *out = tile[blockIdx.x];
}

__global__ void hungry(float *values, int rounds)
{
    float held[100];
#pragma unroll
    for (int i = 0; i < 100; i++)
        held[i] = values[i];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 100; i++)
            held[i] *= held[(i + 1) % 100];
    }
#pragma unroll
    for (int i = 0; i < 100; i++)
        values[i] = held[i];
}
