/* What lock-step warps and --assume-volatile cost in kernel time. */
#include <algorithm>
#include <stdio.h>

#include "kernels.h"

namespace independent
{
extern const Kernel kernels[KERNEL_COUNT];
}
namespace lockstep
{
extern const Kernel kernels[KERNEL_COUNT];
}
namespace assume_volatile
{
extern const Kernel kernels[KERNEL_COUNT];
}

static float milliseconds(const Kernel &kernel, float *arrays)
{
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    for (int launch = 0; launch < 4; launch++)
        kernel.function<<<BLOCKS, THREADS>>>(arrays, arrays + COUNT);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float elapsed = 0;
    cudaEventElapsedTime(&elapsed, start, end);
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return elapsed / 4;
}

int main()
{
    enum { ROUNDS = 15 };
    const Kernel *const variants[] = {independent::kernels, lockstep::kernels, assume_volatile::kernels};
    float *arrays = nullptr;
    cudaMalloc(&arrays, 2 * COUNT * sizeof(float));
    cudaMemset(arrays, 0, 2 * COUNT * sizeof(float));
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        float times[3][ROUNDS];
        for (int round = 0; round < ROUNDS; round++)
            for (int variant = 0; variant < 3; variant++)
                times[variant][round] = milliseconds(variants[variant][kernel], arrays);
        if (const cudaError_t error = cudaGetLastError()) {
            fprintf(stderr, "%s\n", cudaGetErrorString(error));
            return 1;
        }
        for (auto &rounds : times)
            std::sort(rounds, rounds + ROUNDS);
        const float usual = times[0][ROUNDS / 2];
        printf("  %-15s %6.3f ms; in lock-step %.2fx; with --assume-volatile %.2fx\n",
               variants[0][kernel].name, usual, times[1][ROUNDS / 2] / usual, times[2][ROUNDS / 2] / usual);
    }
}
