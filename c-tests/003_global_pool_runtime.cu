// 003_global_pool.c with the runtime API: cudaMalloc in the constructor of a global object.
#include "driver_checks.h"

// The mistake: it is constructed before CUDA starts, so it is destroyed after CUDA has gone.
static struct LazyPool {
    void *block = nullptr;

    ~LazyPool()
    {
        EXPECT("a pool that outlives the runtime cannot be freed",
               cudaFree(block) == cudaErrorCudartUnloading);
        CUcontext context;
        EXPECT_ERROR("cudrv says why", cudrv_context_open(&context, 0), CUDA_ERROR_DEINITIALIZED,
                     "shut down");
        if (failures)
            _exit(1);
    }
} lazy_pool;

// Done right: its constructor starts CUDA, whose own clean-up therefore runs later.
static struct Pool {
    int *block = nullptr;

    Pool() { EXPECT("the pool is allocated before main", cudaMalloc(&block, 1 << 20) == cudaSuccess); }
    ~Pool() { EXPECT("the pool is freed after main", cudaFree(block) == cudaSuccess); }
} pool;

__global__ void squares(int *out)
{
    out[threadIdx.x] = threadIdx.x * threadIdx.x;
}

int main()
{
    int last = 0;
    EXPECT("the lazy pool is allocated in main", cudaMalloc(&lazy_pool.block, 1 << 20) == cudaSuccess);
    squares<<<1, 32>>>(pool.block);
    EXPECT("the kernel loads", cudaGetLastError() == cudaSuccess);
    cudaMemcpy(&last, pool.block + 31, sizeof last, cudaMemcpyDeviceToHost);
    EXPECT("the kernel runs in the pool", last == 31 * 31);
    return failures != 0;
}
