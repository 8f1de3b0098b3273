/* Prints the version of the cuda.h that cudrv's flags gave it. */
#include <cudrv.h>
#include <stdio.h>

int main(void)
{
    printf("%d\n", CUDA_VERSION);
    return cudrv_version() != CUDRV_VERSION;
}
