/* The toolkit's cuda_runtime_api.h, then what CUDA has removed from it. */
#pragma GCC system_header
#ifdef CUDRV_SHIM_CUDA_RUNTIME_API_H
#include_next <cuda_runtime_api.h>
#else
#define CUDRV_SHIM_CUDA_RUNTIME_API_H
#include "bridge/before_runtime.h"
#include_next <cuda_runtime_api.h>
/* Inside cuda_runtime.h, the bridge waits for the rest of that header. */
#ifndef CUDRV_SHIM_CUDA_RUNTIME_H
#include "bridge/runtime.h"
#endif
#endif
