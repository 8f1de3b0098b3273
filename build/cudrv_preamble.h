/* cudrv: the CUDA driver's failures, each with its cause and its fix.
 *
 * Unless a function says otherwise:
 * - It returns CUDA_SUCCESS or an error code. After an error, cudrv_last_error_cause() and
 *   cudrv_last_error_fix() explain it, and no output has been written.
 * - A NULL pointer or handle is an error. Any other must be valid: a string ends in a NUL, a buffer
 *   has the size given, and a handle is alive.
 * - It keeps no pointer that it is given, never prints or exits, and needs no initialisation.
 * - Any thread may call it, before, during and after main. An object that a call changes serves
 *   one thread at a time.
 */

#include <cuda.h>
#include <stddef.h>
#include <stdint.h>

/* The header's version: major * 10000 + minor * 100 + patch. */
#define CUDRV_VERSION @VERSION@

/* A cuda.h before 12.0 lacks these two. */
#if CUDA_VERSION < 12000
struct CUlib_st;
struct CUkern_st;
#define CUlibrary struct CUlib_st *
#define CUkernel struct CUkern_st *
#endif
