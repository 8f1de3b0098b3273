/* Signatures that CUDA has changed, and names that Thrust and CUB have dropped, checked for their values. */
#include <cub/cub.cuh>
#include <cub/iterator/counting_input_iterator.cuh>
#include <cuda.h>
#include <thrust/functional.h>

#include "../harness.h"
#include "results.cuh"

namespace in_cxx
{
#include "old_calls.c"
}
extern "C" {
int managed_memory(), graphs(), limits_and_attributes();
}

static void old_calls(const char *name, int in_c(), int in_cxx())
{
    const int lines[] = {in_c(), in_cxx()};
    char why[64];
    snprintf(why, sizeof why, "line %d in C, line %d in C++", lines[0], lines[1]);
    report(name, !lines[0] && !lines[1], why);
}

struct Twice : thrust::unary_function<int, float> {
    __host__ __device__ result_type operator()(argument_type x) const { return 2.0f * x; }
};

struct Above : thrust::binary_function<int, int, bool> {
    __host__ __device__ bool operator()(first_argument_type a, second_argument_type b) const { return a > b; }
};

__global__ void old_names()
{
    typedef cub::BlockReduce<float, 64> Reduce;
    __shared__ Reduce::TempStorage storage[2];
    const cub::CountingInputIterator<int> counting(1);
    const cub::TransformInputIterator<float, Twice, cub::CountingInputIterator<int>> evens(counting, Twice());
    const float sum = Reduce(storage[0]).Reduce(evens[threadIdx.x], cub::Sum());
    const float most = Reduce(storage[1]).Reduce(evens[threadIdx.x], cub::Max());
    *cub::DiscardOutputIterator<>() = sum;
    const float seen[] = {sum,
                          most,
                          cub::ConstantInputIterator<float>(7)[9],
                          float(CUB_MIN(cub::Min()(4, 3), 5)),
                          thrust::identity<float>()(6),
                          float(thrust::not2(Above())(1, 2)),
                          float(thrust::not1(Twice())(1))};
    if (threadIdx.x == 0)
        memcpy(results, seen, sizeof seen);
}

static_assert(__CUDACC_VER__ / 10000 == __CUDACC_VER_MAJOR__, "it is a number again");

int main()
{
    old_calls("prefetching and advice take a device or a location", managed_memory, in_cxx::managed_memory);
    old_calls("graph calls need no edge data", graphs, in_cxx::graphs);
    old_calls("the old limits and attributes", limits_and_attributes, in_cxx::limits_and_attributes);
    old_names<<<1, 64>>>();
    EXPECT("CUB's operators and iterators, and Thrust's functors", results_are({4160, 128, 7, 3, 6, 1, 0}));
    return failures != 0;
}
