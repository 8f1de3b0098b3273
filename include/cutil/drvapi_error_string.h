/* Stands in for the SDK's drvapi_error_string.h. */
#ifndef _DRVAPI_ERROR_STRING_H_
#define _DRVAPI_ERROR_STRING_H_

#include <cuda.h>
#include <cudrv.h>

#include "cudrv_support.h"

CUDRV_HELPER const char *getCudaDrvErrorString(CUresult code)
{
    return cudrv_error_name(code);
}

#endif
