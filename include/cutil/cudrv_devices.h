/* What the two APIs' helpers share: the command line and the choice of a device. Follows any
 * cutil.h, a program's own copy included. Not for programs to include. */
#ifndef CUDRV_DEVICES_H
#define CUDRV_DEVICES_H

#include "cudrv_console.h"
#include "cudrv_cores_functions.h"

static __inline__ int cudrv_has_option(int argc, const char *const *argv, const char *name)
{
    return argc > 1 && cutCheckCmdLineFlag(argc, (const char **)argv, name) == CUTTrue;
}

static __inline__ __attribute__((noreturn)) void cudrv_exit(int argc, const char *const *argv)
{
    if (!cudrv_has_option(argc, argv, "noprompt"))
        cudrv_wait_for_enter();
    exit(EXIT_SUCCESS);
}

/* N of -device=N, or 0. Ends the program if there is no device at all. */
static __inline__ int cudrv_wanted_device(int argc, const char *const *argv, int count, int exit_status)
{
    int device = 0;
    if (count == 0) {
        fputs("cutil: this machine has no CUDA device\n", stderr);
        exit(exit_status);
    }
    if (argc > 1)
        cutGetCmdLineArgumenti(argc, (const char **)argv, "device", &device);
    return device < 0 ? 0 : device;
}

static __inline__ int cudrv_clamped_device(int argc, const char *const *argv, int count)
{
    const int device = cudrv_wanted_device(argc, argv, count, CUDRV_EXIT_MACRO);
    return device < count ? device : count - 1;
}

/* An ordinal that is too large comes back negated. */
static __inline__ int cudrv_checked_device(int argc, const char *const *argv, int count)
{
    const int device = cudrv_wanted_device(argc, argv, count, CUDRV_EXIT_INLINE);
    if (device < count)
        return device;
    fprintf(stderr, "cutil: -device=%d is no device: this machine has 0 to %d\n", device, count - 1);
    return -device;
}

static __inline__ void cudrv_announce_device(FILE *stream, int argc, const char *const *argv, int device,
                                             const char *name)
{
    if (!cudrv_has_option(argc, argv, "quiet"))
        fprintf(stream, "Using device %d: %s\n", device, name);
}

/* Orders devices by generation, and within one by cores times clock. */
static __inline__ double cudrv_device_rank(int major, int minor, int multiprocessors, int kilohertz)
{
    return major * 1e14 + (double)multiprocessors * cutCoresPerSM(major, minor) * kilohertz;
}

static __inline__ int cudrv_is_capable(int major, int minor, int wanted_major, int wanted_minor)
{
    if (major > wanted_major || (major == wanted_major && minor >= wanted_minor))
        return 1;
    printf("This program needs compute capability %d.%d; the device has %d.%d\n", wanted_major, wanted_minor,
           major, minor);
    return 0;
}

#endif
