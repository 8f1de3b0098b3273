/* Makes `verbose` optional in C++ for the readers and writers of data files. Not for programs to
 * include. cutil.h and shrUtils.h do the same for C with a macro of each function's name. */
#ifndef CUDRV_DEFAULTS_H
#define CUDRV_DEFAULTS_H

#include "cudrv_support.h"

#ifdef __cplusplus
#define CUDRV_READ_DEFAULT(Result, name, T)                                                                  \
    extern "C" Result name(const char *, T **, unsigned *, bool verbose = false);
#define CUDRV_REAL_DEFAULTS(Result, prefix, suffix, T)                                                       \
    CUDRV_READ_DEFAULT(Result, prefix##ReadFile##suffix, T)                                                  \
    extern "C" Result prefix##WriteFile##suffix(const char *, const T *, unsigned, T, bool verbose = false);
#define CUDRV_INTEGER_DEFAULTS(Result, prefix, suffix, T)                                                    \
    CUDRV_READ_DEFAULT(Result, prefix##ReadFile##suffix, T)                                                  \
    extern "C" Result prefix##WriteFile##suffix(const char *, const T *, unsigned, bool verbose = false);
#define CUDRV_FILE_DEFAULTS(Result, prefix)                                                                  \
    CUDRV_REAL_DEFAULTS(Result, prefix, f, float)                                                            \
    CUDRV_REAL_DEFAULTS(Result, prefix, d, double)                                                           \
    CUDRV_INTEGER_DEFAULTS(Result, prefix, i, int)                                                           \
    CUDRV_INTEGER_DEFAULTS(Result, prefix, ui, unsigned)                                                     \
    CUDRV_INTEGER_DEFAULTS(Result, prefix, b, char)                                                          \
    CUDRV_INTEGER_DEFAULTS(Result, prefix, ub, unsigned char)
#else
#define CUDRV_FILE_DEFAULTS(Result, prefix)
#endif

#endif
