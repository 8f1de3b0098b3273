/* What cutil_inline.h, shrUtils.h and sdkHelper.h each gave. Not for programs to include. */
#ifndef CUDRV_COMMON_H
#define CUDRV_COMMON_H

#include "cudrv_casecmp.h"
#include "cudrv_cores_functions.h"
#include "cudrv_support.h"

#ifndef MIN
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#endif

CUDRV_HELPER int _ConvertSMVer2Cores(int major, int minor)
{
    return cutCoresPerSM(major, minor);
}

#endif
