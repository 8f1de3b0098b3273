/* Which devices exist and how they compare, for both APIs. Not for programs to include. */
#ifndef CUDRV_DEVICE_RANK_H
#define CUDRV_DEVICE_RANK_H

#include <stdio.h>
#include <stdlib.h>

#include "cudrv_cores_functions.h"

/* An ordinal that is too large comes back negated. Ends the program if there is no device at all. */
static __inline int cudrv_existing_device(int exit_status, int device, int count)
{
    if (count == 0) {
        fputs("this machine has no CUDA device\n", stderr);
        exit(exit_status);
    }
    if (device < count)
        return device < 0 ? 0 : device;
    fprintf(stderr, "-device=%d is no device: this machine has 0 to %d\n", device, count - 1);
    return -device;
}

/* Orders devices by generation, and within one by cores times clock. */
static __inline double cudrv_device_rank(int major, int minor, int multiprocessors, int kilohertz)
{
    return major * 1e14 + (double)multiprocessors * cutCoresPerSM(major, minor) * kilohertz;
}

static __inline int cudrv_is_capable(int major, int minor, int wanted_major, int wanted_minor)
{
    if (major > wanted_major || (major == wanted_major && minor >= wanted_minor))
        return 1;
    printf("This program needs compute capability %d.%d; the device has %d.%d\n", wanted_major, wanted_minor,
           major, minor);
    return 0;
}

#endif
