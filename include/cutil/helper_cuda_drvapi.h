/* Stands in for the CUDA samples' helper_cuda_drvapi.h: the driver's checks and devices. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_cuda_drvapi.h>)
#include_next <helper_cuda_drvapi.h>
#elif !defined(HELPER_CUDA_DRVAPI_H) && !defined(COMMON_HELPER_CUDA_DRVAPI_H_)
#define HELPER_CUDA_DRVAPI_H
#define COMMON_HELPER_CUDA_DRVAPI_H_

#include <cuda.h>
#include <helper_string.h>
#include <iostream>
#include <sstream>

#include "bridge/driver.h"
#include "cudrv_driver_devices.h"
#include "cudrv_sample_checks.h"
#include "drvapi_error_string.h"

#undef getLastCudaDrvErrorMsg
#define getLastCudaDrvErrorMsg(message) __getLastCudaDrvErrorMsg(message, __FILE__, __LINE__)

CUDRV_HELPER void __checkCudaErrors(CUresult code, const char *file, int line)
{
    cudrv_check_sample(code, "driver call", file, line);
}

CUDRV_HELPER void __getLastCudaDrvErrorMsg(const char *message, const char *file, int line)
{
    cudrv_check_sample(cuCtxSynchronize(), message, file, line);
}

template <class T> void getCudaAttribute(T *value, CUdevice_attribute attribute, int device)
{
    *value = (T)cudrv_driver_attribute(EXIT_FAILURE, device, attribute);
}

CUDRV_HELPER int _ConvertSMVer2CoresDRV(int major, int minor)
{
    return cutCoresPerSM(major, minor);
}

CUDRV_HELPER int gpuGetMaxGflopsDeviceIdDRV()
{
    return cudrv_driver_fastest(EXIT_FAILURE, false);
}

CUDRV_HELPER int gpuGetMaxGflopsGLDeviceIdDRV()
{
    return cudrv_driver_fastest(EXIT_FAILURE, true);
}

CUDRV_HELPER int cudrv_announce_driver_device(int argc, const char **argv, int wanted)
{
    char name[256];
    const int ordinal = cudrv_existing_device(EXIT_FAILURE, wanted, cudrv_driver_device_count(EXIT_FAILURE));
    if (ordinal < 0 || checkCmdLineFlag(argc, argv, "quiet"))
        return ordinal;
    CUDRV_CHECK_SAMPLE(cuDeviceGetName(name, sizeof name, cudrv_driver_device(EXIT_FAILURE, ordinal)));
    printf("> Using CUDA Device [%d]: %s\n", ordinal, name);
    return ordinal;
}

/* Returns N of -device=N, negated if there is no such device. Creates no context. */
CUDRV_HELPER int gpuDeviceInitDRV(int argc, const char **argv)
{
    return cudrv_announce_driver_device(argc, argv, getCmdLineArgumentInt(argc, argv, "device="));
}

CUDRV_HELPER CUdevice cudrv_find_driver_device(int argc, const char **argv, bool for_graphics)
{
    const int wanted = cudrv_device_option(argc, argv);
    const int ordinal = cudrv_announce_driver_device(
        argc, argv, wanted < 0 ? cudrv_driver_fastest(EXIT_FAILURE, for_graphics) : wanted);
    if (ordinal < 0)
        exit(EXIT_SUCCESS); /* The samples counted it as a waiver. */
    return cudrv_driver_device(EXIT_FAILURE, ordinal);
}

CUDRV_HELPER CUdevice findCudaDeviceDRV(int argc, const char **argv)
{
    return cudrv_find_driver_device(argc, argv, false);
}

CUDRV_HELPER CUdevice findCudaGLDeviceDRV(int argc, const char **argv)
{
    return cudrv_find_driver_device(argc, argv, true);
}

/* The first GPU that shares the host's memory; -1 if there is none. */
CUDRV_HELPER CUdevice findIntegratedGPUDrv()
{
    for (int ordinal = 0, count = cudrv_driver_device_count(EXIT_FAILURE); ordinal < count; ++ordinal)
        if (cudrv_driver_attribute(EXIT_FAILURE, ordinal, CU_DEVICE_ATTRIBUTE_INTEGRATED))
            return cudrv_driver_device(EXIT_FAILURE, ordinal);
    return -1;
}

CUDRV_HELPER bool checkCudaCapabilitiesDRV(int major, int minor, int ordinal)
{
    return cudrv_driver_is_capable(EXIT_FAILURE, ordinal, major, minor);
}

/* Finds a module as sdkFindFilePath does, and reads it into `contents`. */
CUDRV_HELPER bool findFatbinPath(const char *name, std::string &path, char **argv,
                                 std::ostringstream &contents)
{
    char *const found = sdkFindFilePath(name, argv[0]);
    if (!found) {
        fprintf(stderr, "findFatbinPath: %s was not found\n", name);
        return false;
    }
    path = found;
    free(found);
    std::ifstream file(path.c_str(), std::ios::binary);
    return !(contents << file.rdbuf()).fail();
}

#endif
