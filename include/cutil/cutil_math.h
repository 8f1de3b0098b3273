/* Stands in for the SDK's cutil_math.h: arithmetic on the float, int and uint vectors of 2 to 4
 * lanes, for host and device. C++. A program's own function or operator wins over any of these. */
#ifndef CUTIL_MATH_H
#define CUTIL_MATH_H

#include <cuda_runtime.h>
#include <math.h>
#include <stdlib.h>

#include "cudrv_support.h"

typedef unsigned int uint;
typedef unsigned short ushort;

#define CUDRV_MATH CUDRV_HELPER __host__ __device__

/* Scalars. */

#ifndef __CUDACC__
inline int(min)(int a, int b)
{
    return a < b ? a : b;
}
inline int(max)(int a, int b)
{
    return a > b ? a : b;
}
CUDRV_MATH float rsqrtf(float x)
{
    return 1.0f / sqrtf(x);
}
#endif

/* C++20 puts std::lerp in the global namespace, where it wins, and device code cannot call it. */
#if defined(__CUDACC__) && __cplusplus > 201703L
#define lerp(...) cudrv_lerp(__VA_ARGS__)
namespace std
{
template <class A, class B, class T> constexpr auto cudrv_lerp(A a, B b, T t) -> decltype((lerp)(a, b, t))
{
    return (lerp)(a, b, t);
}
} // namespace std
#endif

CUDRV_MATH float lerp(float a, float b, float t)
{
    return a + t * (b - a);
}
CUDRV_MATH float fracf(float x)
{
    return x - floorf(x);
}
CUDRV_MATH float clamp(float x, float low, float high)
{
    return fmaxf(low, fminf(x, high));
}

#define CUDRV_MIN(a, b) (a < b ? a : b)
#define CUDRV_MAX(a, b) (a > b ? a : b)
CUDRV_MATH int clamp(int x, int low, int high)
{
    return CUDRV_MAX(low, CUDRV_MIN(x, high));
}
CUDRV_MATH uint clamp(uint x, uint low, uint high)
{
    return CUDRV_MAX(low, CUDRV_MIN(x, high));
}

CUDRV_MATH float smoothstep(float low, float high, float x)
{
    const float t = clamp((x - low) / (high - low), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

/* CUDRV_EACH_n(LANE, f) lists LANE(f, x), LANE(f, y) and so on; a LANE combines a, b and c. */
#define CUDRV_EACH_2(LANE, f) LANE(f, x), LANE(f, y)
#define CUDRV_EACH_3(LANE, f) CUDRV_EACH_2(LANE, f), LANE(f, z)
#define CUDRV_EACH_4(LANE, f) CUDRV_EACH_3(LANE, f), LANE(f, w)
#define CUDRV_SPLAT(f, lane) a
#define CUDRV_CALL_1(f, lane) f(a.lane)
#define CUDRV_CALL_2(f, lane) f(a.lane, b.lane)
#define CUDRV_CALL_3(f, lane) f(a.lane, b.lane, c.lane)
#define CUDRV_INFIX(op, lane) a.lane op b.lane

#define CUDRV_LANEWISE(T, n, signature, LANE, f)                                                             \
    CUDRV_MATH T##n signature                                                                                \
    {                                                                                                        \
        return make_##T##n(CUDRV_EACH_##n(LANE, f));                                                         \
    }

#define CUDRV_OPERATOR(T, n, op)                                                                             \
    CUDRV_LANEWISE(T, n, operator op(T##n a, T##n b), CUDRV_INFIX, op)                                       \
    CUDRV_MATH T##n operator op(T##n a, T b)                                                                 \
    {                                                                                                        \
        return a op make_##T##n(b);                                                                          \
    }                                                                                                        \
    CUDRV_MATH T##n operator op(T a, T##n b)                                                                 \
    {                                                                                                        \
        return make_##T##n(a) op b;                                                                          \
    }                                                                                                        \
    CUDRV_MATH void operator op##=(T##n &a, T##n b)                                                          \
    {                                                                                                        \
        a = a op b;                                                                                          \
    }                                                                                                        \
    CUDRV_MATH void operator op##=(T##n &a, T b)                                                             \
    {                                                                                                        \
        a = a op b;                                                                                          \
    }

#define CUDRV_DOT_2 (a.x * b.x + a.y * b.y)
#define CUDRV_DOT_3 (CUDRV_DOT_2 + a.z * b.z)
#define CUDRV_DOT_4 (CUDRV_DOT_3 + a.w * b.w)

/* What every vector has. U and V are the other two element types. */
#define CUDRV_VECTOR(T, n, U, V)                                                                             \
    CUDRV_LANEWISE(T, n, make_##T##n(T a), CUDRV_SPLAT, ~)                                                   \
    CUDRV_LANEWISE(T, n, make_##T##n(U##n a), CUDRV_CALL_1, T)                                               \
    CUDRV_LANEWISE(T, n, make_##T##n(V##n a), CUDRV_CALL_1, T)                                               \
    CUDRV_OPERATOR(T, n, +)                                                                                  \
    CUDRV_OPERATOR(T, n, -)                                                                                  \
    CUDRV_OPERATOR(T, n, *)                                                                                  \
    CUDRV_OPERATOR(T, n, /)                                                                                  \
    CUDRV_LANEWISE(T, n, clamp(T##n a, T##n b, T##n c), CUDRV_CALL_3, clamp)                                 \
    CUDRV_MATH T##n clamp(T##n a, T low, T high)                                                             \
    {                                                                                                        \
        return clamp(a, make_##T##n(low), make_##T##n(high));                                                \
    }                                                                                                        \
    CUDRV_MATH T dot(T##n a, T##n b)                                                                         \
    {                                                                                                        \
        return CUDRV_DOT_##n;                                                                                \
    }

/* The parentheses keep a program's min and max macros off the names. */
#define CUDRV_INTEGER_VECTOR(T, n)                                                                           \
    CUDRV_LANEWISE(T, n, (min)(T##n a, T##n b), CUDRV_CALL_2, CUDRV_MIN)                                     \
    CUDRV_LANEWISE(T, n, (max)(T##n a, T##n b), CUDRV_CALL_2, CUDRV_MAX)

#define CUDRV_WIDTH(n)                                                                                       \
    CUDRV_VECTOR(float, n, int, uint)                                                                        \
    CUDRV_VECTOR(int, n, uint, float)                                                                        \
    CUDRV_VECTOR(uint, n, float, int)                                                                        \
    CUDRV_INTEGER_VECTOR(int, n)                                                                             \
    CUDRV_INTEGER_VECTOR(uint, n)                                                                            \
    CUDRV_LANEWISE(int, n, operator-(int##n a), CUDRV_CALL_1, -)                                             \
    CUDRV_LANEWISE(int, n, abs(int##n a), CUDRV_CALL_1, abs)                                                 \
    CUDRV_LANEWISE(float, n, operator-(float##n a), CUDRV_CALL_1, -)                                         \
    CUDRV_LANEWISE(float, n, fabs(float##n a), CUDRV_CALL_1, fabsf)                                          \
    CUDRV_LANEWISE(float, n, floorf(float##n a), CUDRV_CALL_1, floorf)                                       \
    CUDRV_LANEWISE(float, n, floor(float##n a), CUDRV_CALL_1, floorf)                                        \
    CUDRV_LANEWISE(float, n, fracf(float##n a), CUDRV_CALL_1, fracf)                                         \
    CUDRV_LANEWISE(float, n, fminf(float##n a, float##n b), CUDRV_CALL_2, fminf)                             \
    CUDRV_LANEWISE(float, n, fmaxf(float##n a, float##n b), CUDRV_CALL_2, fmaxf)                             \
    CUDRV_LANEWISE(float, n, fmodf(float##n a, float##n b), CUDRV_CALL_2, fmodf)                             \
    CUDRV_LANEWISE(float, n, smoothstep(float##n a, float##n b, float##n c), CUDRV_CALL_3, smoothstep)       \
    CUDRV_MATH float##n lerp(float##n a, float##n b, float t)                                                \
    {                                                                                                        \
        return a + t * (b - a);                                                                              \
    }                                                                                                        \
    CUDRV_MATH float length(float##n a)                                                                      \
    {                                                                                                        \
        return sqrtf(dot(a, a));                                                                             \
    }                                                                                                        \
    CUDRV_MATH float##n normalize(float##n a)                                                                \
    {                                                                                                        \
        return a * rsqrtf(dot(a, a));                                                                        \
    }

CUDRV_WIDTH(2)
CUDRV_WIDTH(3)
CUDRV_WIDTH(4)

/* Dropping the last lane, and adding one. */
#define CUDRV_RESIZE(T)                                                                                      \
    CUDRV_MATH T##2 make_##T##2(T##3 a)                                                                      \
    {                                                                                                        \
        return make_##T##2(a.x, a.y);                                                                        \
    }                                                                                                        \
    CUDRV_MATH T##3 make_##T##3(T##4 a)                                                                      \
    {                                                                                                        \
        return make_##T##3(a.x, a.y, a.z);                                                                   \
    }                                                                                                        \
    CUDRV_MATH T##3 make_##T##3(T##2 a, T z = 0)                                                             \
    {                                                                                                        \
        return make_##T##3(a.x, a.y, z);                                                                     \
    }                                                                                                        \
    CUDRV_MATH T##4 make_##T##4(T##3 a, T w = 0)                                                             \
    {                                                                                                        \
        return make_##T##4(a.x, a.y, a.z, w);                                                                \
    }
CUDRV_RESIZE(float)
CUDRV_RESIZE(int)
CUDRV_RESIZE(uint)

CUDRV_MATH float3 cross(float3 a, float3 b)
{
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* `normal` has length 1. */
CUDRV_MATH float3 reflect(float3 incident, float3 normal)
{
    return incident - 2.0f * dot(incident, normal) * normal;
}

#endif
