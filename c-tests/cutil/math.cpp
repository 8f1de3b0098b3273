/* Every function of cutil_math.h, for every width and element type, on the host. */
#include <algorithm>
#include <cutil_math.h>
#include <helper_math.h>
#include <initializer_list>

#include "../harness.h"

using namespace std;

/* A program's own version, which the header must leave room for. */
static uint2 operator/(uint a, uint2)
{
    return make_uint2(a, 77);
}

template <class Vector> using Lane = decltype(Vector::x);

/* The first lanes of a list of four. */
template <class Vector> static Vector of(initializer_list<double> lanes)
{
    Vector vector;
    Lane<Vector> values[4];
    copy(lanes.begin(), lanes.end(), values);
    __builtin_memcpy(&vector, values, sizeof vector);
    return vector;
}

template <class Vector> static bool is(Vector vector, initializer_list<double> expected)
{
    Lane<Vector> values[sizeof vector / sizeof vector.x];
    __builtin_memcpy(values, &vector, sizeof vector);
    const double *next = expected.begin();
    for (double value : values)
        if (!(fabs(value - *next++) < 1e-5))
            return false;
    return true;
}

template <class Vector> static bool has_arithmetic()
{
    const Vector a = of<Vector>({12, 24, 36, 48}), b = of<Vector>({1, 2, 4, 6});
    const Lane<Vector> two = 2, fifty = 50, dots[] = {60, 204, 492};
    Vector changed = a;
    changed += b, changed -= two, changed *= b, changed += two, changed -= b, changed *= two, changed /= two;
    Vector divided = a;
    divided /= b;
    return is(a + b, {13, 26, 40, 54}) && is(a - b, {11, 22, 32, 42}) && is(a * b, {12, 48, 144, 288}) &&
           is(a / b, {12, 12, 9, 8}) && is(b + two, {3, 4, 6, 8}) && is(two + b, {3, 4, 6, 8}) &&
           is(a - two, {10, 22, 34, 46}) && is(fifty - a, {38, 26, 14, 2}) && is(b * two, {2, 4, 8, 12}) &&
           is(two * b, {2, 4, 8, 12}) && is(a / two, {6, 12, 18, 24}) && is(changed, {12, 48, 150, 308}) &&
           is(divided, {12, 12, 9, 8}) && dot(a, b) == dots[sizeof a / sizeof two - 2] &&
           is(clamp(a, 20, 40), {20, 24, 36, 40}) && is(clamp(a, b, b * two), {2, 4, 8, 12});
}

template <class Vector> static bool has_integer_functions()
{
    const Vector a = of<Vector>({1, 9, 3, 9}), b = of<Vector>({5, 2, 7, 4});
    return has_arithmetic<Vector>() && is(min(a, b), {1, 2, 3, 4}) && is(max(a, b), {5, 9, 7, 9});
}

template <class Vector> static bool has_signed_functions()
{
    const Vector a = of<Vector>({1, -2, 3, -4});
    return has_integer_functions<Vector>() && is(-a, {-1, 2, -3, 4}) && is(abs(a), {1, 2, 3, 4}) &&
           is(12 / a, {12, -6, 4, -3});
}

template <class Vector> static bool has_float_functions()
{
    const Vector a = of<Vector>({1.25, -2.5, 3.75, -4}), one = of<Vector>({1, 1, 1, 1}),
                 side = of<Vector>({3, 4, 0, 0});
    return has_arithmetic<Vector>() && is(-a, {-1.25, 2.5, -3.75, 4}) && is(fabs(a), {1.25, 2.5, 3.75, 4}) &&
           is(15 / a, {12, -6, 4, -3.75}) && is(floorf(a), {1, -3, 3, -4}) && is(floor(a), {1, -3, 3, -4}) &&
           is(fracf(a), {0.25, 0.5, 0.75, 0}) && is(fmodf(a, one), {0.25, -0.5, 0.75, 0}) &&
           is(fminf(a, one), {1, -2.5, 1, -4}) && is(fmaxf(a, one), {1.25, 1, 3.75, 1}) &&
           is(lerp(one, a, 0.5f), {1.125, -0.75, 2.375, -1.5}) &&
           is(smoothstep(one, one * 2, a), {0.15625, 0, 1, 0}) && length(side) == 5 &&
           is(normalize(side), {0.6, 0.8, 0, 0});
}

int main()
{
    EXPECT("float vectors",
           has_float_functions<float2>() && has_float_functions<float3>() && has_float_functions<float4>());
    EXPECT("int vectors",
           has_signed_functions<int2>() && has_signed_functions<int3>() && has_signed_functions<int4>());
    EXPECT("uint vectors", has_integer_functions<uint2>() && has_integer_functions<uint3>() &&
                               has_integer_functions<uint4>());
    EXPECT("scalars", lerp(2.0f, 4.0f, 0.25f) == 2.5f && clamp(7, 1, 5) == 5 && clamp(0u, 1u, 5u) == 1 &&
                          clamp(0.5f, 0.0f, 1.0f) == 0.5f && fracf(-0.25f) == 0.75f &&
                          smoothstep(0.0f, 2.0f, 1.0f) == 0.5f && rsqrtf(4) == 0.5f && min(1, 2) == 1 &&
                          max(1.5, 2.5) == 2.5);

    const float3 x = make_float3(1, 0, 0), y = make_float3(0, 1, 0), real = make_float3(1.9f, 2.5f, 3);
    EXPECT("cross and reflect", is(cross(x, y), {0, 0, 1}) && is(cross(y, real), {3, 0, -1.9}) &&
                                    is(reflect(x - y, y), {1, 1, 0}));
    EXPECT("a scalar fills every lane",
           is(make_float2(2), {2, 2}) && is(make_int3(-1), {-1, -1, -1}) && is(make_uint4(7), {7, 7, 7, 7}));
    EXPECT("conversions truncate", is(make_int3(-real), {-1, -2, -3}) &&
                                       is(make_float3(make_uint3(make_int3(real))), {1, 2, 3}) &&
                                       is(make_float3(dim3(4, 5)), {4, 5, 1}));
    EXPECT("a lane is dropped or added", is(make_float2(real), {1.9, 2.5}) &&
                                             is(make_float4(x), {1, 0, 0, 0}) &&
                                             is(make_int4(make_int3(make_int2(1, 2), 3), 4), {1, 2, 3, 4}) &&
                                             is(make_uint3(make_uint4(9)), {9, 9, 9}));
    EXPECT("a program's own operator wins", is(6u / make_uint2(2), {6, 77}));
    return failures != 0;
}
