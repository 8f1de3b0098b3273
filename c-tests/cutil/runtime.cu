/* What a runtime program needs of the bridges and of cutil_inline.h, checked for its values. */
#include <cuda_surface_types.h>
#include <cuda_texture_types.h>
#include <cutil_inline.h>
#include <cutil_math.h>
#include <sm_11_atomic_functions.h>
#include <sm_12_atomic_functions.h>
#include <sm_13_double_functions.h>
#include <surface_functions.h>
#include <texture_fetch_functions.h>

#include "../harness.h"
#include "results.cuh"

/* runtime_in_c.c */
extern "C" int clock_rate_in_c(int *multiprocessors);

static int attribute(cudaDeviceAttr which)
{
    int value = -1;
    CUDA_SAFE_CALL(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static void device_properties()
{
    struct cudaDeviceProp prop;
    memset(&prop, 0x55, sizeof prop);
    cutilSafeCall(cudaGetDeviceProperties(&prop, 0));
    const int clockRate = attribute(cudaDevAttrClockRate);
    EXPECT("the clock rates are the device's",
           clockRate > 0 && prop.clockRate == clockRate &&
               prop.memoryClockRate == attribute(cudaDevAttrMemoryClockRate));
    EXPECT("so are the other dropped fields",
           prop.deviceOverlap == attribute(cudaDevAttrGpuOverlap) &&
               prop.computeMode == attribute(cudaDevAttrComputeMode) &&
               prop.kernelExecTimeoutEnabled == attribute(cudaDevAttrKernelExecTimeout) &&
               prop.maxTexture1DLinear == attribute(cudaDevAttrMaxTexture1DLinearWidth));

    int multiprocessors = 0, chosen = -1;
    EXPECT("C gets them too",
           clock_rate_in_c(&multiprocessors) == clockRate && multiprocessors == prop.multiProcessorCount);
    EXPECT("cudaChooseDevice takes the struct",
           cudaChooseDevice(&chosen, &prop) == cudaSuccess && chosen >= 0);
}

static void thread_family()
{
    size_t stack = 0;
    cudaFuncCache preference = cudaFuncCachePreferNone;
    cutilSafeCall(cudaThreadSetLimit(cudaLimitStackSize, 4096));
    cutilSafeCall(cudaThreadGetLimit(&stack, cudaLimitStackSize));
    cutilSafeCall(cudaThreadSetCacheConfig(cudaFuncCachePreferL1));
    cutilSafeCall(cudaThreadGetCacheConfig(&preference));
    EXPECT("cudaThread* set and get", stack == 4096 && preference == cudaFuncCachePreferL1);

    cutilSafeCall(cudaThreadSynchronize());
    cutilSafeCall(cudaThreadExit());
    cutilSafeCall(cudaThreadGetLimit(&stack, cudaLimitStackSize));
    EXPECT("cudaThreadExit resets the device", stack != 4096);
}

static void choosing_a_device()
{
    int count = 0;
    cutilSafeCall(cudaGetDeviceCount(&count));
    char program[] = "program", quiet[] = "-quiet", too_large[] = "-device=99";
    char *argv[] = {program, quiet, too_large};
    EXPECT("an ordinal that is too large comes back negated", cutilDeviceInit(3, argv) == -99);

    int current = -1;
    CUT_DEVICE_INIT(3, argv);
    cutilSafeCall(cudaGetDevice(&current));
    EXPECT("CUT_DEVICE_INIT clamps it", current == count - 1);
    EXPECT("with no option the fastest is chosen",
           cutilChooseCudaDevice(2, argv) == cutGetMaxGflopsDeviceId());

    CUT_DEVICE_INIT();
    EXPECT("capabilities, in both forms",
           cutilCudaCapabilities(1, 3) && !cutilCudaCapabilities(99, 0, 1, argv));
}

/* The program's own, from before CUDA had one. It negates, to show whose it is. */
__device__ double __shfl_down(double value, unsigned delta, int width = 32)
{
    return -__shfl_down(float(value), delta, width);
}

__global__ void vote()
{
    __shared__ int lanes[32];
    const int lane = threadIdx.x;
    cutilBankChecker(lanes, lane) = lane;
    syncthreads();
    const float seen[] = {float(__any(lane == 5)),
                          float(__all(lane < 31)),
                          float(__ballot(lane < 3)),
                          float(any(lane == 5)),
                          float(all(lane < 32)),
                          float(ballot(lane == 4)),
                          __shfl(lane * 0.5f, 3),
                          float(__shfl_down(lane, 2)),
                          float(__shfl_up(lane, 1)),
                          float(__shfl_xor(lane, 4, 8)),
                          float(CUT_BANK_CHECKER(lanes, 31)),
                          float(__shfl_down(double(lane), 3))};
    if (lane < 8) {
        const unsigned voters = __ballot(1);
        if (lane == 0) {
            memcpy(results, seen, sizeof seen);
            results[12] = voters;
        }
    }
}

__global__ void convert(float half, int one)
{
    const float seen[] = {saturate(3 * half),
                          float(mul24(-3, one)),
                          float(umul24(4, one)),
                          float(mulhi(1 << 30, 8 * one)),
                          float(mul64hi(1ull << 63, 6ull * one)),
                          int_as_float(float_as_int(half)),
                          float(float2int(5 * half)),
                          float(float2int(5 * half, cudaRoundPosInf)),
                          int2float(one),
                          float(__float2half_rn(half)),
                          __half2float(0xc000),
                          float(abs(1u - 4u * one))};
    if (one == 0)
        trap();
    memcpy(results, seen, sizeof seen);
}

/* It subtracts, to show whose it is. */
__device__ double atomicAdd(double *sum, double term)
{
    return *sum -= term;
}

__global__ void add()
{
    double own = 5;
    results[0] = 5;
    atomicAdd(results, 2);
    results[1] = atomicAdd(&own, 2);
}

__global__ void vector_math(float3 v)
{
    const float3 unit = normalize(v);
    const float seen[] = {length(v), unit.z, lerp(v.x, v.z, 0.5f), clamp(-v, -1.0f, 0.0f).z,
                          float(max(make_int3(v), make_int3(1)).y)};
    memcpy(results, seen, sizeof seen);
}

static void device_functions()
{
    vote<<<1, 32>>>();
    cutilCheckMsgAndSync("vote");
    EXPECT("votes and shuffles need no mask", results_are({1, 0, 7, 1, 1, 16, 1.5f, 2, 0, 4, 31, -3, 255}));
    convert<<<1, 1>>>(0.5f, 1);
    CUT_CHECK_ERROR("convert");
    EXPECT("intrinsics need no underscores", results_are({1, -3, 4, 2, 3, 0.5f, 2, 3, 1, 0x3800, -2, 3}));
    add<<<1, 1>>>();
    EXPECT("a program's own atomicAdd wins over the toolkit's", results_are({7, 3}));
    vector_math<<<1, 1>>>(make_float3(3, 0, 4));
    EXPECT("cutil_math.h runs on the device", results_are({5, 0.8f, 3.5f, -1, 1}));
}

__constant__ float weights[2];
static __device__ char letters[4];
__device__ const char *text;

extern "C" __global__ void read_symbols()
{
    results[0] = weights[1];
    results[1] = letters[0];
    results[2] = text[1];
}

static void symbols_by_name()
{
    const float weight = 2.5f;
    const char *const name = "letters";
    void *address = NULL;
    size_t size = 0;
    cudaFuncAttributes attributes = {};
    cutilSafeCall(cudaMemcpyToSymbol("weights", &weight, sizeof weight, sizeof weight));
    cutilSafeCall(cudaMemcpyToSymbol(letters, "AB", 2));
    cutilSafeCall(cudaGetSymbolAddress(&address, name));
    cutilSafeCall(cudaGetSymbolSize(&size, "weights"));
    cutilSafeCall(cudaMemcpyToSymbol(text, &address, sizeof address));
    cutilSafeCall(cudaFuncGetAttributes(&attributes, "read_symbols"));
    read_symbols<<<1, 1>>>();
    EXPECT("a string names a symbol, and a char symbol is no string",
           size == 8 && attributes.maxThreadsPerBlock > 0 && results_are({2.5f, 'A', 'B'}));
    EXPECT("an unknown name is an error", cudaGetSymbolSize(&size, "heights") == cudaErrorInvalidSymbol);
    cudaGetLastError();
}

int main()
{
    choosing_a_device();
    device_properties();
    thread_family();
    device_functions();
    symbols_by_name();
    return failures != 0;
}
