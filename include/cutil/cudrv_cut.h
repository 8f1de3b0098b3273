/* The cut* functions without cutil.h's macros, unless a cutil.h has declared them. Not for programs
 * to include. */
#ifndef CUDRV_CUT_H
#define CUDRV_CUT_H

#ifndef _CUTIL_H_
#include "cudrv_cutil_functions.h"
#endif

#endif
