/* The toolkit's cuda.h, then what CUDA has removed from it. */
#pragma GCC system_header
#ifdef CUDRV_SHIM_CUDA_H
#include_next <cuda.h>
#else
#define CUDRV_SHIM_CUDA_H
#include_next <cuda.h>
#include "bridge/driver.h"
#endif
