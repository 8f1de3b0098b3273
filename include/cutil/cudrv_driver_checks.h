/* Puts the CU_* macros of cutil.h on cudrv's checks, which name the cause and the fix. It is read
 * once both cutil.h and cuda.h have been, in either order. Not for programs to include. */
#ifndef CUDRV_DRIVER_CHECKS_H
#define CUDRV_DRIVER_CHECKS_H

#include <cudrv.h>

#undef CUDRV_DRIVER_BLOCK
#define CUDRV_DRIVER_BLOCK(what, ...)                                                                        \
    {                                                                                                        \
        CUDRV_CHECK_((__VA_ARGS__), what, CUDRV_EXIT_MACRO);                                                 \
    }

#endif
