/* Stands in where the toolkit has dropped this header: NVTX 3 has its functions, and needs no library. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<nvToolsExtCudaRt.h>)
#include_next <nvToolsExtCudaRt.h>
#else
#include <nvtx3/nvToolsExtCudaRt.h>
#endif
