/* The bridges in C, with no cutil header. */
#include <cuda_runtime_api.h>

/* The word that the bridge borrows must be free again. */
struct booking {
    int reserved;
};
typedef char booking_is_untouched[sizeof(struct booking) == sizeof(int) ? 1 : -1];

int clock_rate_in_c(int *multiprocessors)
{
    struct cudaDeviceProp prop;
    if (cudaThreadSynchronize() != cudaSuccess || cudaGetDeviceProperties(&prop, 0) != cudaSuccess)
        return -1;
    *multiprocessors = prop.multiProcessorCount;
    return prop.clockRate;
}
