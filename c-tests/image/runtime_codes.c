/* Prints the number, name and message of each code that the CUDA runtime knows. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    for (int code = 0; code < 1000; code++) {
        const char *name = cudaGetErrorName((cudaError_t)code);
        if (!strncmp(name, "cuda", 4))
            printf("%d %s %s\n", code, name, cudaGetErrorString((cudaError_t)code));
    }
    return 0;
}
