/* The header of a library that is built on the driver. */
#include <cuda.h>

typedef struct second_job {
    CUstream stream;
    CUdeviceptr buffer;
    CUDA_MEMCPY2D copy;
    CUresult status;
} second_job;

enum { SECOND_CUDA_VERSION = CUDA_VERSION, SECOND_JOB_SIZE = sizeof(second_job) };
