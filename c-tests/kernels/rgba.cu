// A C++ kernel, so its symbol is mangled. One block paints one row.

__global__ void paint(unsigned char *rgba, const float *gains)
{
    unsigned char *pixel = rgba + 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] =
            static_cast<unsigned char>(fminf(255.0f, gains[channel] * (threadIdx.x + blockIdx.x)));
    pixel[3] = 255;
}
