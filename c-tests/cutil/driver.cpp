/* A driver program as they were written for CUDA 3.0. Built as it is, and with CUDRV_CHECKED. */
#include <cutil.h>
#include <cuda.h>
#include <cutil_inline_drvapi.h>

#include "../harness.h"

static void choosing_a_device()
{
    char program[] = "program", quiet[] = "-quiet", too_large[] = "-device=99";
    char *argv[] = {program, quiet, too_large};
    int ordinal = -1;
    CUdevice chosen = cutilChooseCudaDeviceDrv(2, argv, &ordinal), device = -1;
    CU_SAFE_CALL(cuDeviceGet(&device, ordinal));
    EXPECT("the fastest device is chosen", ordinal == cutilDrvGetMaxGflopsDeviceId() && chosen == device);
    EXPECT("cutilDeviceInitDrv, in both forms",
           cutilDeviceInitDrv(3, argv) == -99 && cutilDeviceInitDrv(device, 2, argv) == 0);
    EXPECT("capabilities", cutilDrvCudaCapabilities(2, 0) && !cutilDrvCudaDevCapabilities(99, 0, 0));
}

static void narrow_sizes(CUdevice device)
{
    size_t total = 0;
    unsigned narrow_total = 0, free = 0, pitch = 0, untouched = 7;
    CUdeviceptr rows;
    cutilDrvSafeCall(cuDeviceTotalMem(&total, device));
    cutilDrvSafeCall(cuMemGetInfo(&free, &narrow_total));
    cutilDrvSafeCall(cuMemAllocPitch(&rows, &pitch, 100, 2, 4));
    cutilDrvSafeCall(cuMemFree(rows));
    EXPECT("an unsigned size stops at its largest value",
           free > 0 && (total >> 33 == 0 || narrow_total == ~0u) && pitch >= 100 && pitch < 4096);
    EXPECT("a failed call leaves it alone",
           cuDeviceTotalMem(&untouched, 99) != CUDA_SUCCESS && untouched == 7);
}

int main()
{
    choosing_a_device();

    CUdevice device;
    CUcontext context;
    CUT_DEVICE_INIT_DRV(device);
    cutilDrvSafeCall(cuCtxCreate(&context, 0, device));
    narrow_sizes(device);

    CUmodule module;
    CUfunction kernel;
    CUtexref table;
    CUdeviceptr gain, memory;
    unsigned gain_size = 0;
    const float values[] = {3, 5, 7};
    cutilDrvSafeCall(cuModuleLoad(&module, "kernels/cutil_look_up.ptx"));
    cutilDrvSafeCall(cuModuleGetFunction(&kernel, module, "look_up"));
    cutilDrvSafeCall(cuModuleGetGlobal(&gain, NULL, module, "gain"));
    cutilDrvSafeCall(cuModuleGetGlobal(&gain, &gain_size, module, "gain"));
    cutilDrvSafeCall(cuMemcpyHtoD(gain, values, gain_size));
    cutilDrvSafeCall(cuMemAlloc(&memory, sizeof values));
    cutilDrvSafeCall(cuMemcpyHtoD(memory, values, sizeof values));
    cutilDrvSafeCall(cuModuleGetTexRef(&table, module, "table"));
    cutilDrvSafeCall(cuTexRefSetFormat(table, CU_AD_FORMAT_FLOAT, 1));
    cutilDrvSafeCall(cuTexRefSetAddress(NULL, table, memory, sizeof values));

    int offset = 1;
    cutilDrvAlignOffset(offset, sizeof memory);
    cutilDrvSafeCall(cuParamSetv(kernel, 0, &memory, sizeof memory));
    cutilDrvSafeCall(cuParamSeti(kernel, offset, 2));
    cutilDrvSafeCall(cuParamSetSize(kernel, offset + sizeof(int)));
    cutilDrvSafeCall(cuParamSetTexRef(kernel, CU_PARAM_TR_DEFAULT, table));
    cutilDrvSafeCall(cuFuncSetBlockShape(kernel, 1, 1, 1));
    cutilDrvSafeCall(cuLaunchGrid(kernel, 1, 1));
    cutilDrvCheckMsg("look_up");
    float result = 0;
    cutilDrvSafeCall(cuMemcpyDtoH(&result, memory, sizeof result));
    EXPECT("a kernel reads a .texref through the old launch path", result == 21);

#ifdef CUDRV_CHECKED
    /* The layout of a 32-bit program. */
    cuParamSeti(kernel, 0, (unsigned)memory);
    cuParamSeti(kernel, 4, 2);
    cuParamSetSize(kernel, 8);
    EXPECT("a pointer passed through cuParamSeti is named at the launch",
           cuLaunchGrid(kernel, 1, 1) != CUDA_SUCCESS && strstr(cudrv_last_error_cause(), "cuParamSeti") &&
               cuCtxSynchronize() == CUDA_SUCCESS);
#endif
    cutilDrvSafeCall(cuCtxDetach(context));
    return failures != 0;
}
