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

/* The guard of SDK 2 and 3.0, and the two names that forks of that header added. */
#define _CUTIL_INLINE_FUNCTIONS_H_
#define cudaSafeCall cutilSafeCall
#define cudaCheckMsg cutilCheckMsg
#endif

#endif
#endif
