/* Stands in for the driver half of the SDK's cutil_inline.h. C or C++.
 * The check macros need libcudrv alone; the device helpers need libcudrv-cutil too. */
#ifndef _CUTIL_INLINE_FUNCTIONS_DRVAPI_H_
#define _CUTIL_INLINE_FUNCTIONS_DRVAPI_H_

#include <cuda.h>
#include <string.h>

#include "bridge/driver.h"
#include "cutil.h"
#include "cudrv_common.h"
#include "cudrv_devices.h"
#include "cudrv_driver_checks.h"
#include "cudrv_driver_devices.h"
#include "drvapi_error_string.h"

#define cutilDrvSafeCall(...) CUDRV_CHECK_((__VA_ARGS__), #__VA_ARGS__, CUDRV_EXIT_INLINE)
#define cutilDrvSafeCallNoSync cutilDrvSafeCall
#define cutilDrvCtxSync() cutilDrvSafeCall(cuCtxSynchronize())
#define cutilDrvCheckMsg(message) cutilDrvCudaCheckCtxLost(message, __FILE__, __LINE__)
#define cutilDrvAlignOffset(offset, alignment)                                                               \
    ((offset) = ((offset) + (alignment)-1) / (alignment) * (alignment))

CUDRV_HELPER void cutilDrvCudaCheckCtxLost(const char *message, const char *file, int line)
{
    const unsigned since = cudrv_failure_count;
    const CUresult code = cuCtxSynchronize();
    if (code != CUDA_SUCCESS)
        cudrv_check_report(code, since, message, file, line, CUDRV_EXIT_INLINE);
}

CUDRV_HELPER int _ConvertSMVer2CoresDrvApi(int major, int minor)
{
    return cutCoresPerSM(major, minor);
}

static __inline void cudrv_driver_announce(int argc, char **argv, int ordinal)
{
    char name[256];
    cutilDrvSafeCall(cuDeviceGetName(name, sizeof name, cudrv_driver_device(CUDRV_EXIT_INLINE, ordinal)));
    cudrv_announce_device(stdout, argc, (const char *const *)argv, ordinal, name);
}

CUDRV_HELPER int cutilDrvGetMaxGflopsDeviceId(void)
{
    return cudrv_driver_fastest(CUDRV_EXIT_INLINE, false);
}

CUDRV_HELPER int cutilDrvGetMaxGflopsGraphicsDeviceId(void)
{
    return cudrv_driver_fastest(CUDRV_EXIT_INLINE, true);
}

/* Returns N of -device=N, negated if there is no such device. Creates no context. */
CUDRV_HELPER int cutilDeviceInitDrv(int argc, char **argv)
{
    const int ordinal =
        cudrv_checked_device(argc, (const char *const *)argv, cudrv_driver_device_count(CUDRV_EXIT_INLINE));
    if (ordinal >= 0)
        cudrv_driver_announce(argc, argv, ordinal);
    return ordinal;
}

#ifdef __cplusplus
/* The form of SDK 3.0 and before, which took the device by value and so could not set it. */
CUDRV_HELPER int cutilDeviceInitDrv(int, int argc, char **argv)
{
    return cutilDeviceInitDrv(argc, argv);
}
#endif

CUDRV_HELPER CUdevice cutilChooseCudaDeviceDrv(int argc, char **argv, int *chosen)
{
    int ordinal;
    if (cudrv_has_option(argc, (const char *const *)argv, "device")) {
        ordinal = cutilDeviceInitDrv(argc, argv);
    } else {
        ordinal = cutilDrvGetMaxGflopsDeviceId();
        cudrv_driver_announce(argc, argv, ordinal);
    }
    if (ordinal < 0)
        exit(EXIT_SUCCESS); /* The SDK counted it as a waiver. */
    if (chosen)
        *chosen = ordinal;
    return cudrv_driver_device(CUDRV_EXIT_INLINE, ordinal);
}

CUDRV_HELPER bool cutilDrvCudaDevCapabilities(int major, int minor, int ordinal)
{
    return cudrv_driver_is_capable(CUDRV_EXIT_INLINE, ordinal, major, minor);
}

CUDRV_HELPER bool cutilDrvCudaCapabilities(int major, int minor)
{
    return cutilDrvCudaDevCapabilities(major, minor, 0);
}

#endif
