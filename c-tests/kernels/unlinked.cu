// Compiled as relocatable code, it needs nothing from elsewhere, and still must be linked.
__device__ int counter;

__global__ void uses_variable(int *out)
{
    *out = counter++;
}
