/* Kernels of the kinds that old programs have. Each is right under any scheduling. */
#include "kernels.h"

namespace VARIANT
{

__device__ int thread_index()
{
    return blockIdx.x * THREADS + threadIdx.x;
}

__global__ void stream(const float *in, float *out)
{
    out[thread_index()] = 2 * in[thread_index()] + 1;
}

/* A 16 x 16 tile of a matrix product, with an inner dimension of 256. */
__global__ void multiply(const float *in, float *out)
{
    __shared__ float a[16][16], b[16][16];
    const int row = threadIdx.x / 16, column = threadIdx.x % 16;
    float sum = 0;
    for (int tile = 0; tile < 16; tile++) {
        a[row][column] = in[(blockIdx.x / 256 * 16 + tile) * THREADS + threadIdx.x];
        b[row][column] = in[(blockIdx.x % 256 * 16 + tile) * THREADS + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a[row][k] * b[k][column];
        __syncthreads();
    }
    out[thread_index()] = sum;
}

__global__ void reduce(const float *in, float *out)
{
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = in[thread_index()];
    for (int half = THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

/* Neighbours take different branches, and leave the loop at different times. */
__global__ void diverge(const float *, float *out)
{
    int steps = 0;
    for (unsigned n = thread_index() % 4096 + 1; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    out[thread_index()] = steps;
}

/* Four lanes contend for each cell, in a compare-and-swap loop. */
__global__ void contend(const float *, float *out)
{
    int *cell = static_cast<int *>(static_cast<void *>(out)) + thread_index() / 4;
    for (int seen = *cell, old; (old = atomicCAS(cell, seen, seen + 1)) != seen;)
        seen = old;
}

extern const Kernel kernels[KERNEL_COUNT] = {{"streaming", stream},
                                             {"tiled product", multiply},
                                             {"block sum", reduce},
                                             {"divergent loop", diverge},
                                             {"atomicCAS loop", contend}};
} // namespace VARIANT
