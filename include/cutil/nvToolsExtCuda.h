/* Stands in where the toolkit has dropped this header: NVTX 3 has its functions, and needs no library. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<nvToolsExtCuda.h>)
#include_next <nvToolsExtCuda.h>
#else
#include <nvtx3/nvToolsExtCuda.h>
#endif
