/* Stands in for the CUDA samples' helper_functions.h: the three headers below. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_functions.h>)
#include_next <helper_functions.h>
#elif !defined(HELPER_FUNCTIONS_H) && !defined(COMMON_HELPER_FUNCTIONS_H_)
#define HELPER_FUNCTIONS_H
#define COMMON_HELPER_FUNCTIONS_H_

#include <helper_image.h>
#include <helper_string.h>
#include <helper_timer.h>

#endif
