/* The function objects that Thrust 3 removed. Follows thrust/functional.h. */
#if THRUST_VERSION >= 300000 && !defined(CUDRV_BRIDGE_THRUST_H)
#define CUDRV_BRIDGE_THRUST_H

THRUST_NAMESPACE_BEGIN

/* Reached through a using-directive, so that a program's own thrust::identity comes first. */
namespace cudrv_removed
{
template <class Argument, class Result> struct unary_function {
    typedef Argument argument_type;
    typedef Result result_type;
};

template <class First, class Second, class Result> struct binary_function {
    typedef First first_argument_type;
    typedef Second second_argument_type;
    typedef Result result_type;
};

template <class T = void> struct identity : unary_function<T, T> {
    /* By value: Thrust passes temporaries, and a reference to one would dangle. */
    constexpr _CCCL_HOST_DEVICE T operator()(const T &value) const { return value; }
};

template <> struct identity<void> : ::cuda::std::identity {
};

template <class Predicate> struct negated {
    typedef bool result_type;
    mutable Predicate predicate;

    _CCCL_HOST_DEVICE explicit negated(Predicate predicate) : predicate(predicate) {}
    _CCCL_EXEC_CHECK_DISABLE
    template <class... Values> _CCCL_HOST_DEVICE bool operator()(const Values &...values) const
    {
        return !predicate(values...);
    }
};

template <class Predicate> using unary_negate = negated<Predicate>;
template <class Predicate> using binary_negate = negated<Predicate>;

template <class Predicate> _CCCL_HOST_DEVICE negated<Predicate> not1(const Predicate &predicate)
{
    return negated<Predicate>(predicate);
}

template <class Predicate> _CCCL_HOST_DEVICE negated<Predicate> not2(const Predicate &predicate)
{
    return negated<Predicate>(predicate);
}
} // namespace cudrv_removed
using namespace cudrv_removed;

THRUST_NAMESPACE_END

#endif
