/* A mistake with memory, a launch or the process in each scene: mistakes SCENE [ARGUMENT]. */
#include "plain.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int number = 5;
static void *arguments[] = {&buffer, &number};
static float host[1024];

/* Copies and frees */

static CUresult copy_to_pointer(void)
{
    CUdeviceptr table;
    MUST(cuModuleGetGlobal(&table, NULL, module, "table"));
    return cuMemcpyHtoD(table, host, 32);
}

static CUresult copy_too_much(void)
{
    return cuMemcpyDtoH(host, buffer, 1000);
}

static CUresult copy_swapped(void)
{
    return cuMemcpyHtoD((CUdeviceptr)host, (void *)buffer, 16);
}

static CUresult copy_past_host_memory(void)
{
    return cuMemcpyHtoD(buffer, at_the_edge(128), 256);
}

static CUdeviceptr freed(void)
{
    const CUdeviceptr address = allocate(64 << 20);
    MUST(cuMemFree(address)); /* FREED */
    return address;
}

static CUresult copy_freed(void)
{
    return cuMemcpyHtoD(freed() + 16, host, 16);
}

static CUresult free_twice(void)
{
    return cuMemFree(freed());
}

/* The same depth of stack for both frees, so that a remembered walk of it could be mistaken. */
static CUresult free_the_second_twice(void)
{
    const CUdeviceptr first = allocate(256), second = allocate(256);
    MUST(cuMemFree(first));
    MUST(cuMemFree(second)); /* SECOND */
    return cuMemFree(second);
}

static CUresult free_inside(void)
{
    return cuMemFree(buffer + 8);
}

static CUresult free_host(void)
{
    return cuMemFree((CUdeviceptr) & (int){0});
}

static CUresult free_as_pinned(void)
{
    return cuMemFreeHost((void *)buffer);
}

static CUresult out_of_memory(void)
{
    return cuMemAlloc(&buffer, (size_t)1 << 42);
}

/* Refused launches */

static CUresult launch_shape(void)
{
    unsigned grid, block, shared;
    if (sscanf(argument, "%u,%u,%u", &grid, &block, &shared) != 3)
        exit(97);
    return cuLaunchKernel(blur, grid, 1, 1, block, 1, 1, shared, NULL, arguments, NULL); /* SHAPE */
}

static CUresult launch_repeatedly(void)
{
    for (int i = 0; i < 1000; i++)
        cuLaunchKernel(blur, 1, 1, 1, i == 500 ? 4096 : 2048, 1, 1, 0, NULL, arguments, NULL);
    return CUDA_SUCCESS;
}

static CUresult launch_ex(void)
{
    const CUlaunchConfig config = {1, 1, 1, 32, 1, 1, 100000, NULL, NULL, 0};
    return cuLaunchKernelEx(&config, blur, arguments, NULL);
}

static CUresult launch_by_pointer(void)
{
    __typeof__(cuLaunchKernel) *launch;
    const cuuint64_t flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    MUST(cuGetProcAddress("cuLaunchKernel", (void **)&launch, 12000, flags, NULL));
    return launch(blur, 1, 1, 1, 32, 1, 1, 100000, NULL, arguments, NULL);
}

static CUresult launch_library_kernel(void)
{
    CUlibrary library;
    CUkernel found;
    MUST(cuLibraryLoadData(&library, kernels, NULL, NULL, 0, NULL, NULL, 0));
    MUST(cuLibraryGetKernel(&found, library, "_Z4blurPfi"));
    return cuLaunchKernel((CUfunction)found, 1, 1, 1, 32, 1, 1, 100000, NULL, arguments, NULL);
}

static CUresult launch_cooperative(void)
{
    return cuLaunchCooperativeKernel(blur, 100000, 1, 1, 256, 1, 1, 0, NULL, arguments);
}

static CUresult launch_node(void)
{
    const CUDA_KERNEL_NODE_PARAMS params = {blur, 1, 1, 1, 2048, 1, 1, 0, arguments, NULL, NULL, NULL};
    CUgraph graph;
    CUgraphNode node;
    MUST(cuGraphCreate(&graph, 0));
    return cuGraphAddKernelNode(&node, graph, NULL, 0, &params);
}

static CUresult launch_cluster(void)
{
    CUlaunchAttribute cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {1, 1, 1}};
    CUlaunchConfig config = {1, 1, 1, 32, 1, 1, 0, NULL, &cluster, 1};
    if (sscanf(argument, "%u,%u", &config.gridDimX, &cluster.value.clusterDim.x) != 2)
        exit(97);
    return cuLaunchKernelEx(&config, blur, arguments, NULL);
}

/* The kernel `k` of a file, as a CUkernel, in a full block with some dynamic shared memory. */
static CUresult launch_from_file(void)
{
    CUlibrary library;
    CUkernel found;
    buffer = allocate(4096);
    MUST(cuLibraryLoadData(&library, read_all(argument), NULL, NULL, 0, NULL, NULL, 0));
    MUST(cuLibraryGetKernel(&found, library, "k"));
    return cuLaunchKernel((CUfunction)found, 1, 1, 1, 1024, 1, 1, 20000, NULL, arguments, NULL);
}

static CUresult launch_inexact(void)
{
    return launch_in(NULL, kernel("exact"), buffer);
}

/* What nvcc makes of __block_size__((128, 1, 1)). Such a kernel is launched with a block of 1. */
static CUresult launch_sized_block(void)
{
    MUST(cuModuleLoadData(&module,
                          ".version 9.0\n.target sm_90\n.address_size 64\n"
                          ".visible .entry sized(.param .u64 a)\n"
                          ".blocksareclusters\n.reqntid 128, 1, 1\n.reqnctapercluster 1, 1, 1\n" STORES));
    return cuLaunchKernel(kernel("sized"), 1, 1, 1, 1, 1, 1, 100000, NULL, arguments, NULL);
}

static CUresult launch_in_other_context(void)
{
    MUST(cuCtxCreate(&context, NULL, 0, 0));
    return launch_in(NULL, blur, buffer);
}

static CUresult launch_in_other_stream(void)
{
    CUcontext other;
    CUstream stream;
    MUST(cuCtxCreate(&other, NULL, 0, 0));
    MUST(cuStreamCreate(&stream, 0));
    MUST(cuCtxSetCurrent(context));
    return launch_in(stream, blur, buffer);
}

static CUresult record_in_other_context(void)
{
    CUevent event;
    MUST(cuEventCreate(&event, 0));
    MUST(cuCtxCreate(&context, NULL, 0, 0));
    return cuEventRecord(event, NULL);
}

static CUresult tensor_map(void)
{
    static CUtensorMap map __attribute__((aligned(128)));
    const cuuint64_t sizes[] = {8, 4}, strides[] = {40};
    const cuuint32_t box[] = {8, 4}, steps[] = {1, 1};
    return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, (void *)buffer, sizes, strides,
                                  box, steps, 0, 0, 0, 0);
}

/* Arguments */

static CUresult launch_short_array(void)
{
    void *const filler = strcmp(argument, "null") ? (void *)0x31 : NULL;
    void *two[] = {&buffer, &buffer, filler, filler, filler, filler};
    return cuLaunchKernel(kernel("six"), 1, 1, 1, 1, 1, 1, 0, NULL, two, NULL); /* SHORT */
}

static void leave(int signal_number)
{
    _exit(signal_number + 30);
}

/* As in a Rust or Go program, the handler is there first, and has a small stack of its own. */
static void handle_faults_if_asked(void)
{
    static char room[16384];
    const stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    const struct sigaction action = {.sa_handler = leave, .sa_flags = SA_ONSTACK};
    if (getenv("HANDLE_FAULTS") && (sigaltstack(&stack, NULL) || sigaction(SIGSEGV, &action, NULL)))
        exit(97);
}

static CUresult launch_buffer(void)
{
    CUdeviceptr values[4] = {buffer};
    size_t size = strtoul(argument, NULL, 10);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, values, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(blur, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra);
}

static CUresult launch_old_style(void)
{
    MUST(cuFuncSetBlockShape(blur, 1, 1, 1));
    MUST(cuParamSeti(blur, 0, (unsigned)buffer));
    MUST(cuParamSeti(blur, 4, 5));
    MUST(cuParamSetSize(blur, 8));
    MUST(cuLaunchGrid(blur, 1, 1));
    return cuCtxSynchronize();
}

static CUdeviceptr unmapped(void)
{
    const size_t size = 2 << 20;
    const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr address;
    MUST(cuMemAddressReserve(&address, size, 0, 0, 0));
    MUST(cuMemCreate(&memory, size, &kind, 0));
    MUST(cuMemMap(address, size, 0, memory, 0));
    MUST(cuMemUnmap(address, size)); /* UNMAPPED */
    return address;
}

static CUdeviceptr freed_in_order(void)
{
    CUdeviceptr address;
    MUST(cuMemAllocAsync(&address, 64 << 20, NULL));
    MUST(cuMemFreeAsync(address, NULL)); /* IN_ORDER */
    MUST(cuCtxSynchronize());
    return address;
}

static CUdeviceptr freed_after_graph(void)
{
    const CUdeviceptr address = allocate_by_graph(64 << 20);
    MUST(cuMemFreeAsync(address, NULL)); /* AFTER_GRAPH */
    MUST(cuCtxSynchronize());
    return address;
}

static CUdeviceptr bad_pointer(void)
{
    return !strcmp(argument, "host")       ? (CUdeviceptr)host
           : !strcmp(argument, "cut")      ? (unsigned)(buffer = allocate(256))
           : !strcmp(argument, "freed")    ? freed()
           : !strcmp(argument, "unmapped") ? unmapped()
           : !strcmp(argument, "graph")    ? freed_after_graph()
           : !strcmp(argument, "in_order") ? freed_in_order()
                                           : 0;
}

/* One launch that has finished, the faulty one, and a few hundred innocent ones. */
static CUresult fault(void)
{
    const CUfunction innocent = kernel("_Z6ignorePf");
    MUST(launch_in(NULL, kernel("_Z5scaleIfEvPT_"), buffer));
    MUST(cuCtxSynchronize());
    MUST(launch_in(NULL, blur, bad_pointer())); /* FAULT */
    for (int i = 0; i < 300; i++)
        launch_in(NULL, innocent, buffer);
    cuCtxSynchronize();
    return cuMemcpyDtoH(host, buffer, 4);
}

static CUresult misaligned(void)
{
    MUST(launch_in(NULL, blur, buffer + 1));
    return cuMemcpyDtoH(host, buffer, 4);
}

static CUresult unused_bad_pointer(void)
{
    MUST(launch_in(NULL, kernel("_Z6ignorePf"), bad_pointer()));
    return cuCtxSynchronize();
}

static CUresult fault_in_graph(void)
{
    const CUdeviceptr address = allocate(64 << 20);
    CUstream stream;
    CUgraph graph;
    CUgraphExec executable;
    MUST(cuStreamCreate(&stream, 0));
    MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    MUST(launch_in(stream, blur, address));
    MUST(cuStreamEndCapture(stream, &graph));
    MUST(cuGraphInstantiate(&executable, graph, 0));
    MUST(cuGraphLaunch(executable, stream));
    MUST(cuStreamSynchronize(stream));
    MUST(cuMemFree(address)); /* UNDER_GRAPH */
    MUST(cuGraphLaunch(executable, stream));
    return cuStreamSynchronize(stream);
}

/* The process and its handles */

static CUresult null_handle(void)
{
    return !strcmp(argument, "event")    ? cuEventDestroy(NULL)
           : !strcmp(argument, "stream") ? cuStreamDestroy(NULL)
           : !strcmp(argument, "module") ? cuModuleGetFunction(&blur, NULL, "k")
                                         : launch_in(NULL, NULL, buffer);
}

static void *launch_from_thread(void *code)
{
    *(CUresult *)code = launch_in(NULL, blur, buffer);
    return NULL;
}

static CUresult new_thread(void)
{
    CUresult code;
    pthread_t thread;
    pthread_create(&thread, NULL, launch_from_thread, &code);
    pthread_join(thread, NULL);
    return code;
}

static CUresult after_fork(void)
{
    int status;
    if (fork() == 0)
        _exit(cuMemAlloc(&buffer, 4));
    wait(&status);
    return WEXITSTATUS(status);
}

static int frees_at_exit;

static void free_if_asked(void)
{
    if (frees_at_exit)
        _exit(cuMemFree(buffer) != CUDA_SUCCESS);
}

static CUresult after_shut_down(void)
{
    frees_at_exit = 1;
    return CUDA_SUCCESS;
}

static CUresult bare_name(void)
{
    CUresult (*first_version)(CUdeviceptr *, size_t);
    *(void **)&first_version = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc");
    return first_version(&buffer, 4);
}

static CUresult versioned_name(void)
{
    void *function;
    MUST(cuGetProcAddress("cuMemAlloc_v2", &function, 12000, 0, NULL));
    exit(function == NULL);
}

/* With an argument it goes on to a function that is there, as a library does that can do without. */
static CUresult newer_function(void)
{
    void *function = NULL;
    cuGetProcAddress("cuFuncGetParamCount", &function, 13020, 0, NULL);
    if (argument)
        MUST(cuGetProcAddress("cuInit", &function, 12000, 0, NULL));
    exit(1);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(copy_to_pointer),
        SCENE(copy_too_much),
        SCENE(copy_swapped),
        SCENE(copy_past_host_memory),
        SCENE(copy_freed),
        SCENE(free_twice),
        SCENE(free_the_second_twice),
        SCENE(free_inside),
        SCENE(free_host),
        SCENE(free_as_pinned),
        SCENE(out_of_memory),
        SCENE(launch_shape),
        SCENE(launch_repeatedly),
        SCENE(launch_ex),
        SCENE(launch_by_pointer),
        SCENE(launch_library_kernel),
        SCENE(launch_cooperative),
        SCENE(launch_node),
        SCENE(launch_cluster),
        SCENE(launch_from_file),
        SCENE(launch_inexact),
        SCENE(launch_sized_block),
        SCENE(launch_in_other_context),
        SCENE(launch_in_other_stream),
        SCENE(record_in_other_context),
        SCENE(tensor_map),
        SCENE(launch_short_array),
        SCENE(launch_buffer),
        SCENE(launch_old_style),
        SCENE(fault),
        SCENE(misaligned),
        SCENE(unused_bad_pointer),
        SCENE(fault_in_graph),
        SCENE(null_handle),
        SCENE(new_thread),
        SCENE(after_fork),
        SCENE(after_shut_down),
        SCENE(bare_name),
        SCENE(versioned_name),
        SCENE(newer_function),
    };
    (void)argc;
    atexit(free_if_asked);
    handle_faults_if_asked();
    return play(scenes, sizeof scenes / sizeof *scenes, argv);
}
