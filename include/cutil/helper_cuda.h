/* Stands in for the CUDA samples' helper_cuda.h: error checks and the choice of a device. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_cuda.h>)
#include_next <helper_cuda.h>
#elif !defined(HELPER_CUDA_H) && !defined(COMMON_HELPER_CUDA_H_)
#define HELPER_CUDA_H
#define COMMON_HELPER_CUDA_H_

#include <cuda_runtime.h>
#include <helper_string.h>
#include <stdint.h>

#include "bridge/runtime.h"
#include "cudrv_runtime_devices.h"
#include "cudrv_sample_checks.h"

CUDRV_HELPER const char *_cudaGetErrorEnum(cudaError_t status)
{
    return cudaGetErrorName(status);
}

static inline void cudrv_check_sample(cudaError_t status, const char *what, const char *file, int line)
{
    cudrv_require(EXIT_FAILURE, status, what, file, line);
}

template <class Status> void check(Status status, const char *what, const char *file, int line)
{
    cudrv_check_sample(status, what, file, line);
}

#ifndef DEVICE_RESET
#define DEVICE_RESET cudaDeviceReset();
#endif
#define getLastCudaError(message) __getLastCudaError(message, __FILE__, __LINE__)
#define printLastCudaError(message) __printLastCudaError(message, __FILE__, __LINE__)

CUDRV_HELPER void __getLastCudaError(const char *message, const char *file, int line)
{
    cudrv_require(EXIT_FAILURE, cudaGetLastError(), message, file, line);
}

CUDRV_HELPER void __printLastCudaError(const char *message, const char *file, int line)
{
    cudrv_require(CUDRV_CARRY_ON, cudaGetLastError(), message, file, line);
}

CUDRV_HELPER const char *_ConvertSMVer2ArchName(int major, int minor)
{
    static const char *const names[] = {"Tesla",  "Fermi", "Kepler", "Kepler", "Maxwell",
                                        "Pascal", "Volta", "Ampere", "Hopper"};
    if (major == 7 && minor > 0)
        return minor == 2 ? "Xavier" : "Turing";
    if (major == 8 && minor == 9)
        return "Ada";
    return major >= 1 && major <= 9 ? names[major - 1] : "Blackwell";
}

/* Selects a device and returns it; returns it negated if there is no such device. */
CUDRV_HELPER int gpuDeviceInit(int device)
{
    int count = 0;
    cudaDeviceProp prop;
    CUDRV_CHECK_SAMPLE(cudaGetDeviceCount(&count));
    device = cudrv_existing_device(EXIT_FAILURE, device, count);
    if (device < 0)
        return device;
    CUDRV_CHECK_SAMPLE(cudaSetDevice(device));
    CUDRV_CHECK_SAMPLE(cudaGetDeviceProperties(&prop, device));
    printf("GPU Device %d: \"%s\" with compute capability %d.%d\n\n", device, prop.name, prop.major,
           prop.minor);
    return device;
}

CUDRV_HELPER int gpuGetMaxGflopsDeviceId()
{
    int count = 0;
    CUDRV_CHECK_SAMPLE(cudaGetDeviceCount(&count));
    return cudrv_runtime_fastest(EXIT_FAILURE, false);
}

/* Selects N of -device=N, or else the fastest device. */
CUDRV_HELPER int findCudaDevice(int argc, const char **argv)
{
    const int wanted = cudrv_device_option(argc, argv);
    const int device = gpuDeviceInit(wanted < 0 ? gpuGetMaxGflopsDeviceId() : wanted);
    if (device < 0)
        exit(EXIT_FAILURE);
    return device;
}

/* Selects the first GPU that shares the host's memory; -1 if there is none. */
CUDRV_HELPER int findIntegratedGPU()
{
    int count = 0;
    CUDRV_CHECK_SAMPLE(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; ++device)
        if (cudrv_runtime_attribute(EXIT_FAILURE, device, cudaDevAttrIntegrated))
            return gpuDeviceInit(device);
    return -1;
}

CUDRV_HELPER bool checkCudaCapabilities(int major, int minor)
{
    return cudrv_runtime_is_capable(EXIT_FAILURE, major, minor);
}

#endif
