__global__ void four(float *, float *, float *, int) {}
