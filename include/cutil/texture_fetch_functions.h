/* Stands in where the toolkit has dropped this header: cuda_runtime.h declares what it held. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<texture_fetch_functions.h>)
#include_next <texture_fetch_functions.h>
#else
#include <cuda_runtime.h>
#endif
