/* The calls of the per-thread default stream. The mock orders nothing, so they are the plain ones. */
#include "mock.h"

#define ALSO_AS(suffix, name, parameters, arguments)                                                         \
    CUresult name##suffix parameters                                                                         \
    {                                                                                                        \
        return name arguments;                                                                               \
    }

/* clang-format off */
ALSO_AS(_v2_ptds, cuMemcpyHtoD, (CUdeviceptr to, const void *from, size_t size), (to, from, size))
ALSO_AS(_v2_ptds, cuMemcpyDtoH, (void *to, CUdeviceptr from, size_t size), (to, from, size))
ALSO_AS(_v2_ptds, cuMemcpyDtoD, (CUdeviceptr to, CUdeviceptr from, size_t size), (to, from, size))
ALSO_AS(_v2_ptsz, cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t size, CUstream stream), (to, from, size, stream))
ALSO_AS(_v2_ptsz, cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t size, CUstream stream), (to, from, size, stream))
ALSO_AS(_ptsz, cuEventRecord, (CUevent event, CUstream stream), (event, stream))
ALSO_AS(_ptsz, cuStreamSynchronize, (CUstream stream), (stream))
ALSO_AS(_ptsz, cuGraphLaunch, (CUgraphExec graph, CUstream stream), (graph, stream))
ALSO_AS(_ptsz, cuLaunchKernelEx, (const CUlaunchConfig *config, CUfunction f, void **array, void **extra), (config, f, array, extra))
ALSO_AS(_ptsz, cuLaunchKernel,
        (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream, void **array, void **extra),
        (f, gx, gy, gz, bx, by, bz, shared, stream, array, extra))
ALSO_AS(_ptsz, cuLaunchCooperativeKernel,
        (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream, void **array),
        (f, gx, gy, gz, bx, by, bz, shared, stream, array))
