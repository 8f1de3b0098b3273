// Declarations of every shape that the readers must list. No test runs them.

extern "C" __device__ int printf(const char *, ...);

struct __align__(64) Wide
{
    char bytes[70];
};
struct Pair {
    float first, second;
};
enum class Mode : short { fast, exact };

__device__ float *table;
__constant__ int weights[4][3];
__managed__ int shared_with_host;
__device__ char large[1 << 24];
namespace ns
{
__device__ int counter;
__global__ void blur(float *image)
{
    *image = counter;
}
} // namespace ns

namespace
{
__global__ void hidden(int *out)
{
    *out = 1;
}
} // namespace

static __device__ int calls;
static __global__ void local(int *out)
{
    __shared__ int fixed[32];
    extern __shared__ int dynamic[];
    fixed[*out] = calls++;
    __syncthreads();
    *out = fixed[2] + dynamic[1];
}

void keep_unexported_kernels()
{
    hidden<<<1, 1>>>(nullptr);
    local<<<1, 1>>>(nullptr);
}

extern "C" __global__ void over(float *out, Wide wide, int index)
{
    *out = wide.bytes[index];
}
extern "C" __global__ void plain(char a, double, short, float4, float, Mode, int, int *)
{
    printf("%d", a);
}
__global__ void none() {}
__global__ void typed(const float *__restrict__, unsigned long, float, Mode, Pair, bool) {}

template <class T> __global__ void scale(T *values, T factor)
{
    *values *= factor;
}
template __global__ void scale<float>(float *, float);
template __global__ void scale<int>(int *, int);

template <class... T> __global__ void pointers(T *...) {}
template __global__ void pointers<long, double>(long *, double *);
