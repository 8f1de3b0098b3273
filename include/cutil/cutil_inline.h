/* Stands in for the SDK's cutil_inline.h: the cutil* checks and device helpers of both APIs. */
#ifndef _CUTIL_INLINE_H_
#define _CUTIL_INLINE_H_

#include "cutil_inline_bankchecker.h"
#include "cutil_inline_drvapi.h"
#include "cutil_inline_runtime.h"

#ifdef __cplusplus
#include "cudrv_sdk_options.h"
#endif

#ifndef ALIGN_OFFSET
#define ALIGN_OFFSET cutilDrvAlignOffset
#endif

CUDRV_HELPER void print_NVCC_min_spec(const char *program, const char *compiler, const char *driver)
{
    printf("%s needs nvcc %s and driver %s, or later ones; this is CUDA %d.%d\n", program, compiler, driver,
           CUDART_VERSION / 1000, CUDART_VERSION % 100 / 10);
}

#endif
