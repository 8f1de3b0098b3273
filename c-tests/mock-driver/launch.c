/* Launches: the limits are enforced, and nothing runs. */
#include "mock.h"

static size_t argument_size(const struct CUfunc_st *function)
{
    return function->count ? function->offsets[function->count - 1] + function->sizes[function->count - 1]
                           : 0;
}

static int threads_by_registers(const struct CUfunc_st *function)
{
    return 65536 / ((function->registers + 7) / 8 * 8) / 128 * 128;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    const int by_registers = threads_by_registers(function);
    const int threads = by_registers < function->launch_bound ? by_registers : function->launch_bound;
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? threads
             : attribute == CU_FUNC_ATTRIBUTE_NUM_REGS            ? function->registers
             : attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES   ? function->static_shared
                                                                  : function->dynamic_limit;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        function->dynamic_limit = value;
    return CUDA_SUCCESS;
}

/* Whether each axis is from 1 to its limit. */
static int within(const unsigned size[3], unsigned x, unsigned y, unsigned z)
{
    return size[0] - 1 < x && size[1] - 1 < y && size[2] - 1 < z;
}

/* A kernel is taken to follow its first argument, unless it has "ignore" in its name. */
static CUresult run(CUfunction function, const unsigned grid[3], const unsigned block[3], unsigned shared,
                    CUdeviceptr first_argument)
{
    const unsigned threads = block[0] * block[1] * block[2];
    if (!within(grid, 2147483647, 65535, 65535) || !within(block, 1024, 1024, 64) ||
        threads > (unsigned)function->launch_bound || shared > (unsigned)function->dynamic_limit)
        return CUDA_ERROR_INVALID_VALUE;
    if (threads > (unsigned)threads_by_registers(function))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    if (function->sizes[0] == 8 && !strstr(function->name, "ignore") && !is_allocated(first_argument))
        fault();
    return getenv("CUDA_LAUNCH_BLOCKING") ? refusal(1) : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **params, void **extra)
{
    const unsigned grid[] = {grid_x, grid_y, grid_z}, block[] = {block_x, block_y, block_z};
    CUdeviceptr first_argument = 0;
    (void)stream;
    ENTER(1);
    if (extra && *(size_t *)extra[3] > argument_size(function))
        return FAIL(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, NULL);
    for (size_t i = 0; !extra && i < function->count; i++)
        if (!params || !params[i])
            return FAIL(CUDA_ERROR_INVALID_VALUE, NULL);
    if (function->sizes[0] == 8)
        memcpy(&first_argument, extra ? extra[1] : params[0], 8);
    const CUresult code = run(function, grid, block, shared, first_argument);
    return code ? FAIL(code, NULL) : code;
}

CUresult cuParamSetv(CUfunction function, int offset, void *value, unsigned size)
{
    if (offset < 0 || size > 32764 - (unsigned)offset)
        return FAIL(CUDA_ERROR_INVALID_VALUE, NULL);
    for (unsigned i = 0; i < size && offset + i < 8; i++)
        ((char *)&function->first_argument)[offset + i] = ((char *)value)[i];
    return CUDA_SUCCESS;
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value)
{
    return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetSize(CUfunction function, unsigned size)
{
    if (size > 32764)
        return FAIL(CUDA_ERROR_INVALID_VALUE, NULL);
    function->argument_size = size;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z)
{
    const unsigned block[] = {(unsigned)x, (unsigned)y, (unsigned)z};
    if (!within(block, 1024, 1024, 64))
        return FAIL(CUDA_ERROR_INVALID_VALUE, NULL);
    memcpy(function->block, block, sizeof block);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned size)
{
    function->shared = size;
    return CUDA_SUCCESS;
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream)
{
    const unsigned grid[] = {(unsigned)width, (unsigned)height, 1};
    (void)stream;
    ENTER(1);
    if (function->argument_size > argument_size(function))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    return run(function, grid, function->block, function->shared, function->first_argument);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height)
{
    return cuLaunchGridAsync(function, width, height, NULL);
}
