/* From the driver's launch configuration to ours. Include <cudrv.h>, not this file. */
#ifndef CUDRV_LAUNCH_CONFIG_H
#define CUDRV_LAUNCH_CONFIG_H

/* The stream that NULL means in the including file. */
static __inline CUstream cudrv_stream_(CUstream stream)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return stream ? stream : CU_STREAM_PER_THREAD;
#else
    return stream;
#endif
}

static __inline cudrv_launch_config cudrv_launch_config_(unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                                         unsigned block_x, unsigned block_y, unsigned block_z,
                                                         unsigned shared_bytes, CUstream stream)
{
    cudrv_launch_config config = {sizeof config, {0, 0, 0}, {0, 0, 0}, 0, NULL, {0, 0, 0}, 0, 0};
    config.grid.x = grid_x, config.grid.y = grid_y, config.grid.z = grid_z;
    config.block.x = block_x, config.block.y = block_y, config.block.z = block_z;
    config.shared_bytes = shared_bytes;
    config.stream = cudrv_stream_(stream);
    return config;
}

#if CUDA_VERSION >= 11080
/* What cudrv_launch_diagnose needs to know of a cuLaunchKernelEx. `given` must not be NULL. */
static __inline cudrv_launch_config cudrv_launch_config_of(const CUlaunchConfig *given)
{
    cudrv_launch_config config =
        cudrv_launch_config_(given->gridDimX, given->gridDimY, given->gridDimZ, given->blockDimX,
                             given->blockDimY, given->blockDimZ, given->sharedMemBytes, given->hStream);
    unsigned at;
    for (at = 0; given->attrs && at < given->numAttrs; at++) {
        const CUlaunchAttribute *attribute = &given->attrs[at];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            config.cooperative = attribute->value.cooperative;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            config.cluster.x = attribute->value.clusterDim.x;
            config.cluster.y = attribute->value.clusterDim.y;
            config.cluster.z = attribute->value.clusterDim.z;
        }
    }
    return config;
}
#endif

#endif
