/* The driver calls that CUDRV_CHECKED leaves in the program, with cudrv's checks around each. They
 * are compiled here because their structs and their default stream are those of the program's cuda.h.
 * Include <cudrv.h>, not this file. */
#ifndef CUDRV_CHECKED_CALLS_H
#define CUDRV_CHECKED_CALLS_H

#define CUDRV_CALL_ static __inline CUresult

/* An optimising compiler often knows the length of an argument array, once these are inlined. */
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define CUDRV_LAUNCH_ static __inline __attribute__((__always_inline__)) CUresult
#define CUDRV_BYTES_(array) __builtin_object_size(array, 0)
#else
#define CUDRV_LAUNCH_ CUDRV_CALL_
#define CUDRV_BYTES_(array) ((size_t)-1)
#endif

/* For a call of which only the code and the driver's log tell anything. */
#define CUDRV_PLAIN_(name, arguments) cudrv_error_diagnose(name arguments, #name)

/* Launches. */

CUDRV_LAUNCH_ cudrv_array_fits_(CUfunction function, void **array)
{
    if (CUDRV_BYTES_(array) == (size_t)-1 || !array)
        return CUDA_SUCCESS;
    return cudrv_checked_array_length(function, CUDRV_BYTES_(array) / sizeof *array);
}

CUDRV_LAUNCH_ cudrv_before_launch_(CUfunction function, CUstream stream, void **array, void **extra)
{
    const CUresult code = cudrv_array_fits_(function, array);
    return code ? code : cudrv_checked_arguments(function, stream, array, extra);
}

CUDRV_LAUNCH_ cudrv_launch_kernel_(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z,
                                   unsigned shared_bytes, CUstream stream, void **array, void **extra)
{
    const CUresult code = cudrv_array_fits_(function, array);
    return code ? code
                : cudrv_checked_launch_kernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                              shared_bytes, cudrv_stream_(stream), array, extra);
}

CUDRV_LAUNCH_ cudrv_launch_cooperative_(CUfunction function, unsigned grid_x, unsigned grid_y,
                                        unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                                        unsigned shared_bytes, CUstream stream, void **array)
{
    cudrv_launch_config config =
        cudrv_launch_config_(grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream);
    CUresult code = cudrv_before_launch_(function, config.stream, array, NULL);
    if (code)
        return code;
    config.cooperative = 1;
    code = cuLaunchCooperativeKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                     shared_bytes, stream, array);
    return cudrv_launch_diagnose(code, function, &config, array);
}

#if CUDA_VERSION >= 11080
CUDRV_LAUNCH_ cudrv_launch_ex_(const CUlaunchConfig *given, CUfunction function, void **array, void **extra)
{
    cudrv_launch_config config;
    CUresult code;
    if (!given)
        return cudrv_launch_diagnose(CUDA_ERROR_INVALID_VALUE, function, NULL, array);
    config = cudrv_launch_config_of(given);
    code = cudrv_before_launch_(function, config.stream, array, extra);
    return code ? code
                : cudrv_launch_diagnose(cuLaunchKernelEx(given, function, array, extra), function, &config,
                                        array);
}
#endif

/* Kernel nodes. */

static __inline CUfunction cudrv_node_function_(const CUDA_KERNEL_NODE_PARAMS *node)
{
#if CUDA_VERSION >= 12000
    if (node && !node->func)
        return (CUfunction)node->kern;
#endif
    return node ? node->func : NULL;
}

CUDRV_CALL_ cudrv_before_node_(const CUDA_KERNEL_NODE_PARAMS *node)
{
    CUfunction function = cudrv_node_function_(node);
    return cudrv_checked_arguments(function, NULL, function ? node->kernelParams : NULL,
                                   function ? node->extra : NULL);
}

CUDRV_CALL_ cudrv_after_node_(CUresult code, const CUDA_KERNEL_NODE_PARAMS *node)
{
    cudrv_launch_config config =
        cudrv_launch_config_(node->gridDimX, node->gridDimY, node->gridDimZ, node->blockDimX, node->blockDimY,
                             node->blockDimZ, node->sharedMemBytes, NULL);
    config.in_graph = 1;
    return cudrv_launch_diagnose(code, cudrv_node_function_(node), &config, node->kernelParams);
}

CUDRV_CALL_ cudrv_add_node_(CUgraphNode *added, CUgraph graph, const CUgraphNode *dependencies, size_t count,
                            const CUDA_KERNEL_NODE_PARAMS *node)
{
    const CUresult code = cudrv_before_node_(node);
    return code ? code
                : cudrv_after_node_(cuGraphAddKernelNode(added, graph, dependencies, count, node), node);
}

CUDRV_CALL_ cudrv_set_node_(CUgraphNode changed, const CUDA_KERNEL_NODE_PARAMS *node)
{
    const CUresult code = cudrv_before_node_(node);
    return code ? code : cudrv_after_node_(cuGraphKernelNodeSetParams(changed, node), node);
}

CUDRV_CALL_ cudrv_set_exec_node_(CUgraphExec graph, CUgraphNode changed, const CUDA_KERNEL_NODE_PARAMS *node)
{
    const CUresult code = cudrv_before_node_(node);
    return code ? code : cudrv_after_node_(cuGraphExecKernelNodeSetParams(graph, changed, node), node);
}

/* Copies and events. */

CUDRV_CALL_ cudrv_htod_(CUdeviceptr to, const void *from, size_t size)
{
    return cudrv_checked_copied(cuMemcpyHtoD(to, from, size), to, 1, (uintptr_t)from, 0, size);
}

CUDRV_CALL_ cudrv_dtoh_(void *to, CUdeviceptr from, size_t size)
{
    return cudrv_checked_copied(cuMemcpyDtoH(to, from, size), (uintptr_t)to, 0, from, 1, size);
}

CUDRV_CALL_ cudrv_dtod_(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return cudrv_checked_copied(cuMemcpyDtoD(to, from, size), to, 1, from, 1, size);
}

CUDRV_CALL_ cudrv_htod_async_(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return cudrv_checked_copied(cuMemcpyHtoDAsync(to, from, size, stream), to, 1, (uintptr_t)from, 0, size);
}

CUDRV_CALL_ cudrv_dtoh_async_(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return cudrv_checked_copied(cuMemcpyDtoHAsync(to, from, size, stream), (uintptr_t)to, 0, from, 1, size);
}

CUDRV_CALL_ cudrv_dtod_async_(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return cudrv_checked_copied(cuMemcpyDtoDAsync(to, from, size, stream), to, 1, from, 1, size);
}

CUDRV_CALL_ cudrv_event_create_(CUevent *event, unsigned flags)
{
    const CUresult code = CUDRV_PLAIN_(cuEventCreate, (event, flags));
    return code ? code : cudrv_checked_event(*event, 1);
}

CUDRV_CALL_ cudrv_event_destroy_(CUevent event)
{
    if (event)
        cudrv_checked_event(event, 0);
    return CUDRV_PLAIN_(cuEventDestroy, (event));
}

CUDRV_CALL_ cudrv_event_record_(CUevent event, CUstream stream)
{
    return cudrv_checked_event_recorded(cuEventRecord(event, stream), event, stream);
}

/* Links. */

CUDRV_CALL_ cudrv_link_create_(unsigned count, CUjit_option *options, void **values, CUlinkState *state)
{
    const CUresult code = CUDRV_PLAIN_(cuLinkCreate, (count, options, values, state));
    return code ? code : cudrv_checked_link(*state, 1);
}

CUDRV_CALL_ cudrv_link_add_data_(CUlinkState state, CUjitInputType type, void *data, size_t size,
                                 const char *name, unsigned count, CUjit_option *options, void **values)
{
    const CUresult code = cuLinkAddData(state, type, data, size, name, count, options, values);
    return cudrv_checked_link_added(code, state, type, data ? data : "", data ? size : 0, name);
}

CUDRV_CALL_ cudrv_link_add_file_(CUlinkState state, CUjitInputType type, const char *path, unsigned count,
                                 CUjit_option *options, void **values)
{
    return cudrv_checked_link_added(cuLinkAddFile(state, type, path, count, options, values), state, type,
                                    NULL, 0, path);
}

CUDRV_CALL_ cudrv_link_complete_(CUlinkState state, void **cubin, size_t *size)
{
    return cudrv_checked_link_completed(cuLinkComplete(state, cubin, size), state);
}

CUDRV_CALL_ cudrv_link_destroy_(CUlinkState state)
{
    if (state)
        cudrv_checked_link(state, 0);
    return CUDRV_PLAIN_(cuLinkDestroy, (state));
}

#if CUDA_VERSION >= 12000

/* Libraries. */

typedef struct {
    int from_file;
    CUjit_option *jit_options;
    void **jit_values;
    unsigned jit_count;
    CUlibraryOption *options;
    void **values;
    unsigned count;
} cudrv_library_options_;

CUDRV_CALL_ cudrv_library_loader_(CUlibrary *library, const void *source, void *options)
{
    const cudrv_library_options_ *o = (const cudrv_library_options_ *)options;
    if (o->from_file)
        return cuLibraryLoadFromFile(library, (const char *)source, o->jit_options, o->jit_values,
                                     o->jit_count, o->options, o->values, o->count);
    return cuLibraryLoadData(library, source, o->jit_options, o->jit_values, o->jit_count, o->options,
                             o->values, o->count);
}

CUDRV_CALL_ cudrv_library_load_data_(CUlibrary *library, const void *image, CUjit_option *jit_options,
                                     void **jit_values, unsigned jit_count, CUlibraryOption *options,
                                     void **values, unsigned count)
{
    cudrv_library_options_ all = {0, jit_options, jit_values, jit_count, options, values, count};
    return cudrv_checked_library_load(library, image, NULL, cudrv_library_loader_, &all);
}

CUDRV_CALL_ cudrv_library_load_file_(CUlibrary *library, const char *path, CUjit_option *jit_options,
                                     void **jit_values, unsigned jit_count, CUlibraryOption *options,
                                     void **values, unsigned count)
{
    cudrv_library_options_ all = {1, jit_options, jit_values, jit_count, options, values, count};
    return cudrv_checked_library_load(library, NULL, path, cudrv_library_loader_, &all);
}

CUDRV_CALL_ cudrv_library_get_kernel_(CUkernel *kernel, CUlibrary library, const char *name)
{
    return cudrv_library_get_kernel(library, name, kernel);
}

CUDRV_CALL_ cudrv_library_get_global_(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    CUdeviceptr unwanted_address;
    size_t unwanted_size;
    return cudrv_library_get_global(library, name, address ? address : &unwanted_address,
                                    size ? size : &unwanted_size);
}

/* Tensor maps. */

CUDRV_CALL_ cudrv_encode_tiled_(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
                                const cuuint64_t *dims, const cuuint64_t *strides, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill)
{
    const CUresult code = cuTensorMapEncodeTiled(map, type, rank, address, dims, strides, box, steps,
                                                 interleave, swizzle, promotion, fill);
    return cudrv_checked_tensor_map_encoded(code, map, type, rank, address, dims, strides, box, NULL, NULL, 0,
                                            0, steps, interleave, swizzle, fill);
}

CUDRV_CALL_ cudrv_encode_im2col_(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
                                 const cuuint64_t *dims, const cuuint64_t *strides, const int *lower,
                                 const int *upper, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                 CUtensorMapFloatOOBfill fill)
{
    const CUresult code =
        cuTensorMapEncodeIm2col(map, type, rank, address, dims, strides, lower, upper, channels, pixels,
                                steps, interleave, swizzle, promotion, fill);
    return cudrv_checked_tensor_map_encoded(code, map, type, rank, address, dims, strides, NULL, lower, upper,
                                            channels, pixels, steps, interleave, swizzle, fill);
}

#if CUDA_VERSION >= 12080
CUDRV_CALL_ cudrv_encode_im2col_wide_(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                      void *address, const cuuint64_t *dims, const cuuint64_t *strides,
                                      int lower, int upper, cuuint32_t channels, cuuint32_t pixels,
                                      const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                      CUtensorMapIm2ColWideMode mode, CUtensorMapSwizzle swizzle,
                                      CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
{
    const CUresult code =
        cuTensorMapEncodeIm2colWide(map, type, rank, address, dims, strides, lower, upper, channels, pixels,
                                    steps, interleave, mode, swizzle, promotion, fill);
    return cudrv_checked_tensor_map_encoded(code, map, type, rank, address, dims, strides, NULL, NULL, NULL,
                                            channels, pixels, steps, interleave, swizzle, fill);
}
#endif
#endif

#endif
