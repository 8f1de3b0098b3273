/* The device functions that CUDA has removed. */
#ifndef CUDRV_BRIDGE_INTRINSICS_H
#define CUDRV_BRIDGE_INTRINSICS_H

#define CUDRV_INTRINSIC CUDRV_HELPER __device__

CUDRV_INTRINSIC void syncthreads()
{
    __syncthreads();
}

/* Votes and shuffles without a mask are among the threads that are active, as they were. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
CUDRV_INTRINSIC int cudrv_any(int vote)
{
    return __any_sync(__activemask(), vote);
}
CUDRV_INTRINSIC int cudrv_all(int vote)
{
    return __all_sync(__activemask(), vote);
}
CUDRV_INTRINSIC unsigned cudrv_ballot(int vote)
{
    return __ballot_sync(__activemask(), vote);
}

#ifdef CUDRV_VOTES_REDIRECTED
#undef __any
#undef __all
#undef __ballot
static inline __device__ int cudrv_toolkit_any(int vote, cudrv_active)
{
    return cudrv_any(vote);
}
static inline __device__ int cudrv_toolkit_all(int vote, cudrv_active)
{
    return cudrv_all(vote);
}
static inline __device__ unsigned cudrv_toolkit_ballot(int vote, cudrv_active)
{
    return cudrv_ballot(vote);
}
#endif

/* No parameters: libcu++ has a class __any, which must be renamed along with its constructor. */
#define __any cudrv_any
#define __all(vote) cudrv_all(vote)
#define __ballot(vote) cudrv_ballot(vote)

#define CUDRV_SHUFFLE(name, Lane)                                                                            \
    extern "C++" template <class T> inline __device__ T name(T value, Lane lane, int width = 32)             \
    {                                                                                                        \
        return name##_sync(__activemask(), value, lane, width);                                              \
    }
CUDRV_SHUFFLE(__shfl, int)
CUDRV_SHUFFLE(__shfl_up, unsigned)
CUDRV_SHUFFLE(__shfl_down, unsigned)
CUDRV_SHUFFLE(__shfl_xor, int)
#undef CUDRV_SHUFFLE
#endif

#ifdef CUDRV_ATOMICS_HELD_BACK
#undef __SM_20_ATOMIC_FUNCTIONS_H__
#undef __SM_60_ATOMIC_FUNCTIONS_H__
#define atomicAdd cudrv_toolkit_atomic_add
#include <sm_20_atomic_functions.h>
#include <sm_60_atomic_functions.h>
#undef atomicAdd

CUDRV_INTRINSIC float atomicAdd(float *sum, float term)
{
    return cudrv_toolkit_atomic_add(sum, term);
}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
CUDRV_INTRINSIC double atomicAdd(double *sum, double term)
{
    return cudrv_toolkit_atomic_add(sum, term);
}
#endif
#endif

/* Until CUDA 7.5 a half was an unsigned short. The wrapper makes ours no better a match than
 * the function in cuda_fp16.h, which therefore wins where that header is included. */
CUDRV_INTRINSIC unsigned short __float2half_rn(float x)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
struct cudrv_half_bits {
    unsigned short bits;
    __device__ cudrv_half_bits(unsigned short bits) : bits(bits) {}
};
CUDRV_INTRINSIC float __half2float(cudrv_half_bits half)
{
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half.bits));
    return x;
}

#if CUDART_VERSION >= 12000
CUDRV_INTRINSIC void trap()
{
    __trap();
}
CUDRV_INTRINSIC float saturate(float x)
{
    return __saturatef(x);
}
CUDRV_INTRINSIC int mul24(int a, int b)
{
    return __mul24(a, b);
}
CUDRV_INTRINSIC unsigned umul24(unsigned a, unsigned b)
{
    return __umul24(a, b);
}
CUDRV_INTRINSIC int float_as_int(float x)
{
    return __float_as_int(x);
}
CUDRV_INTRINSIC unsigned float_as_uint(float x)
{
    return __float_as_uint(x);
}
CUDRV_INTRINSIC float int_as_float(int x)
{
    return __int_as_float(x);
}
CUDRV_INTRINSIC float uint_as_float(unsigned x)
{
    return __uint_as_float(x);
}

/* The product is unsigned if either factor is. */
#define CUDRV_HIGH_PRODUCT(name, T)                                                                          \
    CUDRV_INTRINSIC T name(T a, T b)                                                                         \
    {                                                                                                        \
        return __##name(a, b);                                                                               \
    }                                                                                                        \
    CUDRV_INTRINSIC unsigned T name(unsigned T a, unsigned T b)                                              \
    {                                                                                                        \
        return __u##name(a, b);                                                                              \
    }                                                                                                        \
    CUDRV_INTRINSIC unsigned T name(unsigned T a, T b)                                                       \
    {                                                                                                        \
        return __u##name(a, b);                                                                              \
    }                                                                                                        \
    CUDRV_INTRINSIC unsigned T name(T a, unsigned T b)                                                       \
    {                                                                                                        \
        return __u##name(a, b);                                                                              \
    }
CUDRV_HIGH_PRODUCT(mulhi, int)
CUDRV_HIGH_PRODUCT(mul64hi, long long)
#undef CUDRV_HIGH_PRODUCT

#define CUDRV_CONVERSION(name, From, To, usual)                                                              \
    CUDRV_INTRINSIC To name(From x, cudaRoundMode mode = usual)                                              \
    {                                                                                                        \
        switch (mode) {                                                                                      \
        case cudaRoundZero:                                                                                  \
            return __##name##_rz(x);                                                                         \
        case cudaRoundPosInf:                                                                                \
            return __##name##_ru(x);                                                                         \
        case cudaRoundMinInf:                                                                                \
            return __##name##_rd(x);                                                                         \
        default:                                                                                             \
            return __##name##_rn(x);                                                                         \
        }                                                                                                    \
    }
CUDRV_CONVERSION(float2int, float, int, cudaRoundZero)
CUDRV_CONVERSION(float2uint, float, unsigned, cudaRoundZero)
CUDRV_CONVERSION(int2float, int, float, cudaRoundNearest)
CUDRV_CONVERSION(uint2float, unsigned, float, cudaRoundNearest)
#undef CUDRV_CONVERSION
#endif

#undef CUDRV_INTRINSIC
#endif
