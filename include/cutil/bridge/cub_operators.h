/* The operators that CUB 3 removed. Follows cub/thread/thread_operators.cuh. */
#if CUB_VERSION >= 300000 && !defined(CUDRV_BRIDGE_CUB_OPERATORS_H)
#define CUDRV_BRIDGE_CUB_OPERATORS_H

#include <cuda/functional>
#include <cuda/std/functional>

CUB_NAMESPACE_BEGIN

/* Reached through a using-directive, so that a program's own cub::Sum comes first. */
namespace cudrv_removed
{
using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Division = ::cuda::std::divides<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;
using Min = ::cuda::minimum<>;
using Max = ::cuda::maximum<>;
} // namespace cudrv_removed
using namespace cudrv_removed;

CUB_NAMESPACE_END

#ifndef CUB_MIN
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))
#endif
#ifndef CUB_MAX
#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))
#endif

#endif
