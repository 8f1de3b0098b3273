/* What the watched programs share. They use the driver alone, and know nothing of cudrv. */
#ifndef PLAIN_H
#define PLAIN_H

#define _GNU_SOURCE
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MUST(call) must(call, #call)
#define PTX_HEAD ".version 7.8\n.target sm_75\n.address_size 64\n"
/* Each writes through its first argument. */
#define STORES "{\n.reg .b64 %a;\nld.param.u64 %a, [a];\nst.global.u32 [%a], 7;\nret;\n}\n"

static const char kernels[] =
    PTX_HEAD ".visible .global .align 8 .u64 table;\n"
             ".visible .entry _Z4blurPfi(.param .u64 a, .param .u32 n)\n" STORES
             ".visible .entry _Z5scaleIfEvPT_(.param .u64 a)\n" STORES
             ".visible .entry _Z5scaleIdEvPT_(.param .u64 a)\n" STORES
             ".visible .entry exact(.param .u64 a)\n.reqntid 128\n" STORES
             ".visible .entry six(.param .u64 a, .param .u64 b, .param .u32 c, .param .u32 d, .param .u32 e,"
             " .param .u32 f)\n" STORES ".visible .entry _Z6ignorePf(.param .u64 a)\n{\nret;\n}\n";

static CUcontext context;
static CUmodule module;
static CUfunction blur;
static CUdeviceptr buffer;

static inline void must(CUresult code, const char *call)
{
    if (code != CUDA_SUCCESS) {
        printf("unexpected %d from %s\n", code, call);
        exit(99);
    }
}

static inline CUfunction kernel(const char *name)
{
    CUfunction function;
    MUST(cuModuleGetFunction(&function, module, name));
    return function;
}

static inline CUdeviceptr allocate(size_t size)
{
    CUdeviceptr address;
    MUST(cuMemAlloc(&address, size));
    return address;
}

static inline char *read_all(const char *path)
{
    enum { ROOM = 1 << 20 };
    char *bytes = calloc(ROOM, 1);
    FILE *file = fopen(path, "rb");
    if (!bytes || !file || !fread(bytes, 1, ROOM - 1, file))
        exit(97);
    fclose(file);
    return bytes;
}

/* The last `size` bytes before memory that cannot be read. */
static inline char *at_the_edge(size_t size)
{
    const size_t room = 1 << 16;
    char *start = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + room, room, PROT_NONE);
    return start + room - size;
}

static inline CUdeviceptr allocate_by_graph(size_t size)
{
    CUDA_MEM_ALLOC_NODE_PARAMS params = {.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                         .poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                                         .bytesize = size};
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    MUST(cuGraphCreate(&graph, 0));
    MUST(cuGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
    MUST(cuGraphInstantiate(&executable, graph, 0));
    MUST(cuGraphLaunch(executable, NULL));
    return params.dptr;
}

static inline void start(void)
{
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuModuleLoadData(&module, kernels));
    blur = kernel("_Z4blurPfi");
    buffer = allocate(256);
}

/* Launches blur, or any kernel that takes no more than it. */
static inline CUresult launch_in(CUstream stream, CUfunction function, CUdeviceptr address)
{
    int count = 5;
    void *arguments[] = {&address, &count};
    return cuLaunchKernel(function, 2, 1, 1, 32, 1, 1, 0, stream, arguments, NULL);
}

struct scene {
    const char *name;
    CUresult (*play)(void);
};

/* clang-format off */
#define SCENE(function) {#function, function}
/* clang-format on */

/* The scene's own argument, or NULL. */
static const char *argument;

/* Plays the scene that the command line names, and prints its code. Any code but 0 is a failure. */
static inline int play(const struct scene *scenes, size_t count, char **argv)
{
    for (size_t i = 0; argv[1] && i < count; i++) {
        if (!strcmp(argv[1], scenes[i].name)) {
            argument = argv[2];
            start();
            const CUresult code = scenes[i].play();
            printf("code %d\n", code);
            return code != CUDA_SUCCESS;
        }
    }
    return 98;
}

#endif
