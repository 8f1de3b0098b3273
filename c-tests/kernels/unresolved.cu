extern __device__ int defined_elsewhere(float);

__global__ void needs_link(int *out)
{
    *out = defined_elsewhere(1.0f);
}
