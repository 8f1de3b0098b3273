// The variable is a pointer: it has room for an address, not for a picture.
__device__ unsigned *picture;

__global__ void copy_picture(unsigned *out)
{
    out[threadIdx.x] = picture[threadIdx.x];
}
