/* The macros that both cutil_inline.h and shrUtils.h gave. Not for programs to include. */
#ifndef CUDRV_COMMON_H
#define CUDRV_COMMON_H

#include "cudrv_casecmp.h"

#ifndef MIN
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#endif

#endif
