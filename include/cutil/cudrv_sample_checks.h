/* What helper_cuda.h and helper_cuda_drvapi.h share. C++, after helper_string.h. The second half waits
 * for cuda.h. Not for programs to include. */
#ifndef CUDRV_SAMPLE_CHECKS_H
#define CUDRV_SAMPLE_CHECKS_H

#include "cudrv_common.h"
#include "cudrv_console.h"
#include "cudrv_device_rank.h"
#include "cudrv_status_names.h"

/* For a library's status. Each API of CUDA itself has an overload that gives a cause and a fix. */
template <class Status> void cudrv_check_sample(Status status, const char *what, const char *file, int line)
{
    if (status)
        cudrv_complain(EXIT_FAILURE, file, line, what, _cudaGetErrorEnum(status), (int)status);
}

#define CUDRV_CHECK_SAMPLE(...) cudrv_check_sample((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#ifndef checkCudaErrors
#define checkCudaErrors(...) cudrv_check_sample((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#endif

CUDRV_HELPER int ftoi(float value)
{
    return (int)(value < 0 ? value - 0.5 : value + 0.5);
}

/* N of -device=N, or -1 without that option. A negative N ends the program. */
CUDRV_HELPER int cudrv_device_option(int argc, const char **argv)
{
    if (!checkCmdLineFlag(argc, argv, "device"))
        return -1;
    const int device = getCmdLineArgumentInt(argc, argv, "device=");
    if (device < 0) {
        fprintf(stderr, "-device=%d is no device: they are numbered from 0\n", device);
        exit(EXIT_FAILURE);
    }
    return device;
}

#endif

#if defined(CUDA_VERSION) && CUDA_VERSION >= 11000 && !defined(CUDRV_SAMPLE_DRIVER_CHECKS)
#define CUDRV_SAMPLE_DRIVER_CHECKS

#include <cudrv.h>

CUDRV_HELPER const char *_cudaGetErrorEnum(CUresult code)
{
    return cudrv_error_name(code);
}

/* The call has already been made, so an earlier failure's words cannot be told from its own: use none. */
inline void cudrv_check_sample(CUresult code, const char *what, const char *file, int line)
{
    if (code != CUDA_SUCCESS)
        cudrv_check_report(code, cudrv_failure_count, what, file, line, EXIT_FAILURE);
}

#endif
