// Relocatable code that needs two symbols from elsewhere, and one from the driver.

extern "C" __device__ int printf(const char *, ...);
extern __device__ float helper(float);
extern __device__ int outside;

__global__ void caller(float *value)
{
    printf("%f", helper(*value) + outside);
}
