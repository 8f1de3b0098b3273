/* Stands in where the toolkit has dropped this header: cuda_runtime.h declares what it held. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<cuda_surface_types.h>)
#include_next <cuda_surface_types.h>
#else
#include <cuda_runtime.h>
#endif
