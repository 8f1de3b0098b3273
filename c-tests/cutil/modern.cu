/* Today's code, under the shims. Only compiled: as C++20, where std::lerp exists, and with
 * CUDRV_NO_TEXTURE_MACRO. */
#include <cuda/std/functional>
#include <cuda_fp16.h>
#include <cudrv.h>
#include <cutil_math.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>

int surface;

__global__ void shade(cudaTextureObject_t texture, float *out, double *total, float2 *pair)
{
    const __half half = __float2half(tex1Dfetch<float>(texture, 0));
    atomicAdd(total, 1.0), atomicAdd_system(out, 1.0f), atomicAdd(pair, make_float2(1));
    *out = lerp(*out, __half2float(half), 0.5f) + __any_sync(~0u, *out > 0) + __any(*out > 1);
}

double fill(float *memory)
{
    thrust::fill(thrust::host, memory, memory + 4, lerp(1.0f, 2.0f, 0.5f));
    return std::lerp(1.0, 2.0, surface);
}
