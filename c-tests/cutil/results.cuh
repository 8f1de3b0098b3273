/* Kernels write to `results`; the host compares them with a list. */
#ifndef RESULTS_CUH
#define RESULTS_CUH

#include <initializer_list>
#include <stdio.h>

static __device__ float results[32];

static bool results_are(std::initializer_list<float> expected)
{
    float got[32] = {};
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess)
        status = cudaMemcpyFromSymbol(got, results, sizeof got);
    if (status != cudaSuccess) {
        printf("  %s\n", cudaGetErrorString(status));
        return false;
    }
    bool same = true;
    const float *next = got;
    for (float value : expected) {
        if (!(fabsf(*next - value) < 1e-4f)) {
            printf("  result %d is %g, not %g\n", int(next - got), *next, value);
            same = false;
        }
        ++next;
    }
    return same;
}

#endif
