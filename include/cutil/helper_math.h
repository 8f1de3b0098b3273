/* Stands in for the CUDA samples' helper_math.h: arithmetic on vectors. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_math.h>)
#include_next <helper_math.h>
#elif !defined(HELPER_MATH_H) && !defined(COMMON_HELPER_MATH_H_)
#define HELPER_MATH_H
#define COMMON_HELPER_MATH_H_

#include "cutil_math.h"

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

#endif
