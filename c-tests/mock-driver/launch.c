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
    ENTER_FUNCTION(function);
    const int by_registers = threads_by_registers(function);
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] =
            by_registers < function->launch_bound ? by_registers : function->launch_bound,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = function->registers,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = function->static_shared,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = function->dynamic_limit,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = function->needs_cluster,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = function->required_cluster,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = function->required_cluster > 0,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = function->required_cluster > 0,
        [CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] = function->large_clusters,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] = function->cluster_policy,
    };
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    ENTER_FUNCTION(function);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        if (value > SHARED_PER_BLOCK - function->static_shared)
            return FAIL(CUDA_ERROR_INVALID_VALUE,
                        "Requested dynamic shared memory size is larger than limit");
        function->dynamic_limit = value;
    }
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
        function->large_clusters = value;
    if (attribute == CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
        function->cluster_policy = value;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared)
{
    (void)function, (void)shared;
    *blocks = threads > 64 ? 2048 / threads : 32;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction function, const CUlaunchConfig *config)
{
    (void)config;
    *blocks = function->large_clusters ? 16 : 8;
    return CUDA_SUCCESS;
}

struct launch {
    unsigned grid[3], block[3], shared;
    CUstream stream;
    /* Along x alone. */
    unsigned cluster;
    int cooperative;
    /* Where it goes instead of running, or NULL. */
    CUgraph graph;
};

/* Whether each axis is from 1 to its limit. */
static int within(const unsigned size[3], unsigned x, unsigned y, unsigned z)
{
    return size[0] - 1 < x && size[1] - 1 < y && size[2] - 1 < z;
}

/* Points `remark` at the driver's line, for the few that tests read. */
static CUresult check_limits(CUfunction function, const struct launch *launch, const char **remark)
{
    const unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
    const unsigned cluster = launch->cluster ? launch->cluster : (unsigned)function->required_cluster;
    int blocks_at_once, largest_cluster;
    if (!within(launch->grid, 2147483647, 65535, 65535) || !within(launch->block, 1024, 1024, 64) ||
        threads > (unsigned)function->launch_bound)
        return CUDA_ERROR_INVALID_VALUE;
    if (function->required_block && launch->block[0] != (unsigned)function->required_block)
        return *remark = "Requested block dimensions do not match block dimensions required by kernel",
               CUDA_ERROR_INVALID_VALUE;
    if (launch->shared > (unsigned)function->dynamic_limit)
        return *remark = "Requested size exceeds maximum dynamic shared memory size",
               CUDA_ERROR_INVALID_VALUE;
    if (threads > (unsigned)threads_by_registers(function))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    cuOccupancyMaxPotentialClusterSize(&largest_cluster, function, NULL);
    if (cluster ? launch->grid[0] % cluster || cluster > (unsigned)largest_cluster : function->needs_cluster)
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    if (function->required_cluster && cluster != (unsigned)function->required_cluster)
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_at_once, function, (int)threads, 0);
    if (launch->cooperative && launch->grid[0] > (unsigned)blocks_at_once * PROCESSORS)
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return CUDA_SUCCESS;
}

/* A kernel is taken to follow its first argument, unless it has "ignore" in its name. */
static CUresult run(const char *call, CUfunction function, const struct launch *launch,
                    CUdeviceptr first_argument)
{
    const char *remark = NULL;
    CUgraph graph = launch->graph ? launch->graph : capture_of(launch->stream);
    CUresult code = check_limits(function, launch, &remark);
    if (!launch->graph && function->module->context &&
        function->module->context != context_of(launch->stream))
        code = CUDA_ERROR_INVALID_HANDLE;
    if (!code && function->sizes[0] == 8 && !strstr(function->name, "ignore") &&
        !is_allocated(first_argument)) {
        if (graph)
            graph->faults = 1;
        else
            fault();
    }
    if (!code && getenv("CUDA_LAUNCH_BLOCKING"))
        code = refusal(1);
    return code ? logged(code, call, remark) : code;
}

static CUresult run_with(const char *call, CUfunction function, const struct launch *launch, void **params,
                         void **extra)
{
    const CUresult refused = refusal(launch->stream <= CU_STREAM_PER_THREAD);
    CUdeviceptr first_argument = 0;
    if (refused || has_faulted() || !function)
        return logged(refused    ? refused
                      : function ? CUDA_ERROR_ILLEGAL_ADDRESS
                                 : CUDA_ERROR_INVALID_HANDLE,
                      call, NULL);
    if (function->tag == KERNEL_TAG)
        function = ((struct CUkern_st *)function)->function;
    if (extra && *(size_t *)extra[3] > argument_size(function))
        return logged(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, call, NULL);
    for (size_t i = 0; !extra && i < function->count; i++) {
        if (!params || !params[i])
            return logged(CUDA_ERROR_INVALID_VALUE, call, NULL);
        /* The driver reads every value, and crashes on a wild pointer. */
        (void)*(volatile char *)params[i];
    }
    if (function->sizes[0] == 8)
        memcpy(&first_argument, extra ? extra[1] : params[0], 8);
    return run(call, function, launch, first_argument);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **params, void **extra)
{
    const struct launch launch = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, stream, 0, 0, NULL};
    return run_with(__func__, function, &launch, params, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                   CUstream stream, void **params)
{
    const struct launch launch = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, stream, 0, 1, NULL};
    return run_with(__func__, function, &launch, params, NULL);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **params, void **extra)
{
    struct launch launch = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                            {config->blockDimX, config->blockDimY, config->blockDimZ},
                            config->sharedMemBytes,
                            config->hStream,
                            0,
                            0,
                            NULL};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            launch.cluster = config->attrs[i].value.clusterDim.x;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch.cooperative = config->attrs[i].value.cooperative;
    }
    return run_with(__func__, function, &launch, params, extra);
}

CUresult cuGraphAddKernelNode(CUgraphNode *added, CUgraph graph, const CUgraphNode *dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS *node)
{
    const struct launch launch = {{node->gridDimX, node->gridDimY, node->gridDimZ},
                                  {node->blockDimX, node->blockDimY, node->blockDimZ},
                                  node->sharedMemBytes,
                                  NULL,
                                  0,
                                  0,
                                  graph};
    CUfunction function = node->func;
    (void)dependencies, (void)count;
    if (function)
        ENTER_FUNCTION(function);
#if CUDA_VERSION >= 12000
    else
        function = (CUfunction)node->kern;
#endif
    *added = (CUgraphNode)graph;
    return run_with(__func__, function, &launch, node->kernelParams, node->extra);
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

CUresult cuParamSetf(CUfunction function, int offset, float value)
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
    const unsigned *block = function->block;
    const struct launch launch = {{(unsigned)width, (unsigned)height, 1},
                                  {block[0], block[1], block[2]},
                                  function->shared,
                                  stream,
                                  0,
                                  0,
                                  NULL};
    ENTER(1);
    if (function->argument_size > argument_size(function))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    return run(__func__, function, &launch, function->first_argument);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height)
{
    return cuLaunchGridAsync(function, width, height, NULL);
}
