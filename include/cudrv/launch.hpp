// One variadic call that packs, checks and launches. Include <cudrv.h>, not this file.
#ifndef CUDRV_LAUNCH_HPP
#define CUDRV_LAUNCH_HPP

// Old programs include C headers inside extern "C".
extern "C++" {

#include <cstddef>
#include <type_traits>

namespace cudrv
{

namespace detail
{

// A size beyond 32 bits must stay too large, not wrap round to a small one.
template <class Number> unsigned saturated(Number size)
{
    return static_cast<unsigned long long>(size) > ~0U ? ~0U : static_cast<unsigned>(size);
}

} // namespace detail

// A grid or block size: a number, {x, y}, {x, y, z}, or anything with x, y and z, such as dim3.
struct dim : cudrv_dim3 {
    template <class X, class Y = int, class Z = int,
              class = typename std::enable_if<std::is_convertible<X, unsigned>::value>::type>
    dim(X width, Y height = 1, Z depth = 1)
        : cudrv_dim3{detail::saturated(width), detail::saturated(height), detail::saturated(depth)}
    {
    }

    template <class Size, class = decltype(Size::z)> dim(const Size &size) : dim(size.x, size.y, size.z) {}
};

// What stands between <<< and >>> in CUDA C++.
struct config {
    template <class Bytes = unsigned>
    config(dim blocks, dim threads, Bytes dynamic_shared = 0, CUstream queue = nullptr)
        : grid(blocks), block(threads), shared_bytes(detail::saturated(dynamic_shared)), stream(queue)
    {
    }

    dim grid, block;
    unsigned shared_bytes;
    CUstream stream;
};

// Marks a CUdeviceptr, which is a plain integer, as a pointer, so that pointer checks cover it
// even where the kernel's name does not give its types.
inline void *pointer(CUdeviceptr address)
{
    return reinterpret_cast<void *>(address);
}

namespace detail
{

// Whether T is a container whose elements lie elsewhere in host memory.
template <class T, class = typename T::allocator_type> std::true_type allocates(int);
template <class T> std::false_type allocates(...);

template <class T> cudrv_arg arg(const T &value)
{
    static_assert(
        !std::is_array<T>::value && !decltype(allocates<T>(0))::value,
        "a kernel takes plain values: copy an array or a container to the device, and pass its address");
    return {&value, sizeof(T),
            std::is_pointer<T>::value                              ? CUDRV_TYPE_POINTER
            : std::is_floating_point<T>::value                     ? CUDRV_TYPE_FLOAT
            : std::is_integral<T>::value || std::is_enum<T>::value ? CUDRV_TYPE_INTEGER
                                                                   : CUDRV_TYPE_UNKNOWN};
}

inline cudrv_arg arg(std::nullptr_t)
{
    static const void *const null = nullptr;
    return arg(null);
}

} // namespace detail

// cudrv::launch(function, {grid, block}, a, b, n). No argument is converted: each must have the
// type of its parameter, or a CUdeviceptr for a pointer.
template <class... Args> CUresult launch(CUfunction function, const config &where, const Args &...args)
{
    const cudrv_arg list[] = {detail::arg(args)..., cudrv_arg()};
    return cudrv_function_launch_args(function, where.grid, where.block, where.shared_bytes, where.stream,
                                      list, sizeof...(Args));
}

} // namespace cudrv
}

#endif
