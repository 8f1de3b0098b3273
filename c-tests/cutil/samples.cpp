/* helper_cuda.h and helper_cuda_drvapi.h on a GPU. */
#include <helper_cuda.h>
#include <helper_cuda_drvapi.h>

#include "../harness.h"

/* These headers leave cutil's names to the program. */
int CUDA_SAFE_CALL, cutilSafeCall, MASTER;

int main()
{
    int count = 0, current = -1, major = 0;
    const char *argv[] = {"program", "--DEVICE=0", "-device=99"};
    checkCudaErrors(cudaGetDeviceCount(&count));
    EXPECT("findCudaDevice selects the fastest", findCudaDevice(1, argv) == gpuGetMaxGflopsDeviceId());
    EXPECT("or the one asked for", findCudaDevice(2, argv) == 0 && !cudaGetDevice(&current) && current == 0);
    EXPECT("a device that is not there comes back negated",
           gpuDeviceInit(count) == -count && gpuDeviceInitDRV(3, argv) == -99);
    EXPECT("capabilities", checkCudaCapabilities(3, 5) && !checkCudaCapabilities(99, 0) &&
                               checkCudaCapabilitiesDRV(3, 5, 0) && !checkCudaCapabilitiesDRV(99, 0, 0));

    cudaDeviceProp prop;
    checkCudaErrors(cudaGetDeviceProperties(&prop, 0));
    checkCudaErrors(cuInit(0));
    getCudaAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, findCudaDeviceDRV(2, argv));
    EXPECT("the driver's helpers agree", major == prop.major &&
                                             gpuGetMaxGflopsDeviceIdDRV() == gpuGetMaxGflopsDeviceId() &&
                                             _ConvertSMVer2CoresDRV(9, 0) == _ConvertSMVer2Cores(9, 0));
    EXPECT("integrated GPUs", count > 1 || (findIntegratedGPU() == prop.integrated - 1 &&
                                            findIntegratedGPUDrv() == prop.integrated - 1));
    getLastCudaError("nothing failed");
    getLastCudaDrvErrorMsg("nothing failed");

    EXPECT("names of codes and of GPUs",
           !strcmp(_cudaGetErrorEnum(cudaErrorNoDevice), "cudaErrorNoDevice") &&
               !strcmp(_cudaGetErrorEnum(CUDA_ERROR_NOT_FOUND), "CUDA_ERROR_NOT_FOUND") &&
               !strcmp(_ConvertSMVer2ArchName(7, 5), "Turing") &&
               !strcmp(_ConvertSMVer2ArchName(9, 0), "Hopper") && ftoi(-2.5f) == -3);
    return failures != 0;
}
