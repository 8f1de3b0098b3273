/* Ends in the way that its first argument names; `exiting` runs it with no driver. */
#include <cutil_inline.h>
#include <helper_cuda.h>
#include <shrQATest.h>
#include <shrUtils.h>

static void clean_up(int status)
{
    printf("cleaning up after %d\n", status);
}

#define WAY(name, ...)                                                                                       \
    if (strcmp(argv[1], #name) == 0) {                                                                       \
        name __VA_ARGS__;                                                                                    \
    }

int main(int argc, char **argv)
{
    const char **const words = (const char **)argv;
    const int status = argc > 2 ? atoi(argv[2]) : 0;

    WAY(CUDA_SAFE_CALL, (cudaErrorInvalidValue))
    WAY(CUDA_SAFE_THREAD_SYNC, ())
    WAY(CUDA_CHECK_CTX_LOST, ("the kernel"))
    WAY(CUT_CHECK_ERROR, ("the kernel"))
    WAY(CUT_DEVICE_INIT, (argc, argv))
    WAY(CUT_CHECK_DEVICE, ())
    WAY(CU_SAFE_CALL, (CUDA_ERROR_OUT_OF_MEMORY))
    WAY(CUFFT_SAFE_CALL, (4))
    WAY(CUT_SAFE_CALL, (CUTFalse))
    WAY(CUT_SAFE_MALLOC, (NULL))
    WAY(CUT_CONDITION, (argc < 0))
    WAY(CUT_EXIT, (argc, argv))
    WAY(cutilSafeCall, (cudaErrorInvalidValue))
    WAY(cutilSafeThreadSync, ())
    WAY(cutilCheckMsg, ("the kernel"))
    WAY(cutilDeviceInit, (argc, argv))
    WAY(cutilDrvSafeCall, (CUDA_ERROR_OUT_OF_MEMORY))
    WAY(cufftSafeCall, (4))
    WAY(curandSafeCall, (4))
    WAY(cutilCheckError, (CUTFalse))
    WAY(cutilSafeMalloc, (NULL))
    WAY(cutilCondition, (argc < 0))
    WAY(cutilExit, (argc, argv))
    WAY(checkCudaErrors, (cudaErrorInvalidConfiguration))
    WAY(check, (CUDA_ERROR_OUT_OF_MEMORY, "the driver", "a.cu", 7))
    WAY(cudrv_check_sample, (-4, "a library", "a.cu", 7))
    WAY(getLastCudaError, ("the kernel"))
    WAY(printLastCudaError, ("the kernel"))
    WAY(findCudaDevice, (argc, words))
    WAY(shrQAFinishExit2, (false, argc, words, status))
    WAY(shrCheckError, (3, 4))
    WAY(shrCheckErrorEX, (3, 4, clean_up))
    WAY(shrEXIT, (argc, words))
    WAY(shrLog, (LOGCONSOLE, 0.0, "%s of %d\n", "form", 2009))
    WAY(shrQAStart, (argc, argv))
    WAY(shrQAFinishExit, (argc, words, status))
    return 42;
}
