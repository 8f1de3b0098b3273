/* What g++ and its library have stopped accepting. */
#ifndef CUDRV_BRIDGE_LANGUAGE_H
#define CUDRV_BRIDGE_LANGUAGE_H

/* Ahead of the pragma, or gcc takes this whole directory for a system one, and hides our warnings. */
#include "../cudrv_support.h"

#if defined(__GNUC__) && defined(__cplusplus) && __cplusplus >= 201103L
#pragma GCC system_header

/* From g++ 13 on, even unoptimised code traps at the end of a function that forgot its `return`. */
#if __GNUC__ >= 13 && !defined(__clang__) && !defined(__OPTIMIZE__)
#pragma GCC optimize("no-unreachable-traps")
#endif

#ifdef __CUDACC__
#define CUDRV_ANYWHERE __host__ __device__
#else
#define CUDRV_ANYWHERE
#endif

/* abs(a - b) of unsigned values has been ambiguous since g++ 6. It means what it does in C. */
CUDRV_HELPER CUDRV_ANYWHERE int(abs)(unsigned x)
{
    return (int)x < 0 ? -x : x;
}

CUDRV_HELPER CUDRV_ANYWHERE long(abs)(unsigned long x)
{
    return (long)x < 0 ? -x : x;
}

#undef CUDRV_ANYWHERE
#endif
#endif
