/* For a program that carries its own cutil.h: compile with `-include cutil_override.h`.
 *
 * Our headers have the SDK's include guards, so once they are read the program's copies are empty. */
#ifndef CUDRV_CUTIL_OVERRIDE_H
#define CUDRV_CUTIL_OVERRIDE_H
#ifndef __ASSEMBLER__

#include "cutil.h"

/* A C file, or one with no toolkit in reach, could not have used cutil_inline.h. */
#if defined(__cplusplus) && __has_include(<driver_types.h>)
#include "cutil_inline.h"

/* The guard of SDK 2 and 3.0. */
#define _CUTIL_INLINE_FUNCTIONS_H_

/* What forks of that header added. Not macros, since other programs define these themselves. */
CUDRV_HELPER void cudaSafeCall(cudaError_t status, const char *file = __builtin_FILE(),
                               int line = __builtin_LINE())
{
    cudrv_check_runtime(status, "cudaSafeCall", file, line);
}

CUDRV_HELPER void cublasSafeCall(int status, const char *file = __builtin_FILE(), int line = __builtin_LINE())
{
    cudrv_check_code(status, 0, CUDRV_EXIT_INLINE, "cublasSafeCall", "cuBLAS error", file, line);
}

CUDRV_HELPER void cudaCheckMsg(const char *message, const char *file = __builtin_FILE(),
                               int line = __builtin_LINE())
{
    cudrv_check_runtime(cudaGetLastError(), message, file, line);
}
#endif

#endif
#endif
