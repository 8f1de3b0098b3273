// A program to scan. One of its kernels exists only for newer GPUs.

__global__ void everywhere() {}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__global__ void newer_only() {}
#endif

int main()
{
    everywhere<<<1, 1>>>();
}
