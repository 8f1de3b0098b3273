/* What the two APIs' helpers share: the command line's -device and -quiet. Follows any
 * cutil.h, a program's own copy included. Not for programs to include. */
#ifndef CUDRV_DEVICES_H
#define CUDRV_DEVICES_H

#include "cudrv_console.h"
#include "cudrv_device_rank.h"
#include "cudrv_support.h"

static __inline int cudrv_has_option(int argc, const char *const *argv, const char *name)
{
    return argc > 1 && cutCheckCmdLineFlag(argc, (const char **)argv, name) == CUTTrue;
}

static __inline CUDRV_NORETURN void cudrv_exit(int argc, const char *const *argv)
{
    if (!cudrv_has_option(argc, argv, "noprompt"))
        cudrv_wait_for_enter();
    exit(EXIT_SUCCESS);
}

/* N of -device=N, or 0. */
static __inline int cudrv_wanted_device(int argc, const char *const *argv)
{
    int device = 0;
    if (argc > 1)
        cutGetCmdLineArgumenti(argc, (const char **)argv, "device", &device);
    return device;
}

static __inline int cudrv_clamped_device(int argc, const char *const *argv, int count)
{
    const int device = cudrv_wanted_device(argc, argv);
    return cudrv_existing_device(CUDRV_EXIT_MACRO, device < count ? device : count - 1, count);
}

/* An ordinal that is too large comes back negated. */
static __inline int cudrv_checked_device(int argc, const char *const *argv, int count)
{
    return cudrv_existing_device(CUDRV_EXIT_INLINE, cudrv_wanted_device(argc, argv), count);
}

static __inline void cudrv_announce_device(FILE *stream, int argc, const char *const *argv, int device,
                                           const char *name)
{
    if (!cudrv_has_option(argc, argv, "quiet"))
        fprintf(stream, "Using device %d: %s\n", device, name);
}

#endif
