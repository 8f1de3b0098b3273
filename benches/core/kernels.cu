__global__ void four(float *, float *, float *, int) {}
extern "C" __global__ void four_c(float *, float *, float *, int) {}
