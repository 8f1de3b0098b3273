/* For driver.cpp; compiled to PTX. */
texture<float, 1, cudaReadModeElementType> table;
__device__ float gain[3];

extern "C" __global__ void look_up(float *out, int index)
{
    *out = gain[0] * tex1Dfetch(table, index);
}
