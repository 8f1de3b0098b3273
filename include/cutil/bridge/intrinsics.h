/* The device functions that CUDA has removed. */
#ifndef CUDRV_BRIDGE_INTRINSICS_H
#define CUDRV_BRIDGE_INTRINSICS_H

#define CUDRV_INTRINSIC CUDRV_HELPER __device__

/* C++03 cannot make CUDRV_HELPER a template. There a wrapped parameter makes the worse match. */
#if __cplusplus >= 201103L
#define CUDRV_YIELDING(T) T
#else
extern "C++" template <class T> struct cudrv_wrapped {
    T value;
    __device__ cudrv_wrapped(T value) : value(value) {}
    __device__ operator T() const { return value; }
};
#define CUDRV_YIELDING(T) cudrv_wrapped<T>
#endif

CUDRV_INTRINSIC void syncthreads()
{
    __syncthreads();
}

#ifdef CUDRV_ATOMICS_HELD_BACK
#undef __SM_20_ATOMIC_FUNCTIONS_H__
#undef __SM_60_ATOMIC_FUNCTIONS_H__
#define atomicAdd cudrv_toolkit_atomic_add
#include <sm_20_atomic_functions.h>
#include <sm_60_atomic_functions.h>
#undef atomicAdd

CUDRV_INTRINSIC float atomicAdd(float *sum, CUDRV_YIELDING(float) term)
{
    return cudrv_toolkit_atomic_add(sum, term);
}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
CUDRV_INTRINSIC double atomicAdd(double *sum, CUDRV_YIELDING(double) term)
{
    return cudrv_toolkit_atomic_add(sum, term);
}
#endif
#endif

/* Until CUDA 7.5 a half was an unsigned short. The wrapper makes ours no better a match than
 * the function in cuda_fp16.h, which therefore wins where that header is included. */
CUDRV_INTRINSIC unsigned short __float2half_rn(CUDRV_YIELDING(float) x)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"((float)x));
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

#undef CUDRV_YIELDING
#undef CUDRV_INTRINSIC
#endif
