/* The toolkit's cuda_runtime.h, then what CUDA has removed from it. */
#pragma GCC system_header
#ifdef CUDRV_SHIM_CUDA_RUNTIME_H
#include_next <cuda_runtime.h>
#else
#define CUDRV_SHIM_CUDA_RUNTIME_H
#include "bridge/before_runtime.h"
#include_next <cuda_runtime.h>
#include "bridge/runtime.h"
#endif
