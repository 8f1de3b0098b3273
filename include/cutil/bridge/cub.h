/* The iterators that CUB 3 removed in favour of Thrust's. Follows cub/cub.cuh. */
#if CUB_VERSION >= 300000 && !defined(CUDRV_BRIDGE_CUB_H)
#define CUDRV_BRIDGE_CUB_H

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "cub_operators.h"

CUB_NAMESPACE_BEGIN
namespace cudrv_removed
{
template <class Value, class Offset = ptrdiff_t>
using CountingInputIterator = THRUST_NS_QUALIFIER::counting_iterator<Value>;

template <class Value, class Offset = ptrdiff_t>
using ConstantInputIterator = THRUST_NS_QUALIFIER::constant_iterator<Value>;

template <class Value, class Operator, class Input, class Offset = ptrdiff_t>
using TransformInputIterator = THRUST_NS_QUALIFIER::transform_iterator<Operator, Input, Value, Value>;

template <class Offset = ptrdiff_t> using DiscardOutputIterator = THRUST_NS_QUALIFIER::discard_iterator<>;
} // namespace cudrv_removed
CUB_NAMESPACE_END

#endif
