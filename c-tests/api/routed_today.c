/* CUDRV_CHECKED, on the calls that programs make today. It is built for each default stream. */
#define CUDRV_CHECKED
#include "fixture.h"

#ifndef _WIN32
#include <sys/mman.h>
#endif

static char reported[2000];

static void keep(CUresult code, const char *message, int exit_status, void *user)
{
    (void)code, (void)user;
    snprintf(reported, sizeof reported, "%s", message);
    if (exit_status >= 0) {
        report("a set-up call", 0, message);
        exit(1);
    }
}

static void launches(void)
{
    CUfunction blur = kernel("blur"), five = kernel("five");
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 100000, NULL, NULL, 0};
    CUDA_KERNEL_NODE_PARAMS node = {0};
    CUgraph graph;
    CUgraphNode added;
    void *array[] = {&out}, *wild[] = {&out, &out, (void *)0x31, (void *)0x31, (void *)0x31};

    EXPECT_ERROR("cuLaunchKernel", cuLaunchKernel(blur, 1, 1, 1, 2048, 1, 1, 0, NULL, array, NULL), 1,
                 "block's x is 2048");
    EXPECT_ERROR("cuLaunchKernelEx", cuLaunchKernelEx(&config, blur, array, NULL), 1, "100000 bytes", "49152",
                 "cuFuncSetAttribute");
    EXPECT("is reported where it stands",
           strstr(reported, "routed_today.c:") && strstr(reported, "cuLaunchKernelEx: CUDA_ERROR"));
    config.sharedMemBytes = 0;
    EXPECT_RESULT("a right cuLaunchKernelEx", cuLaunchKernelEx(&config, blur, array, NULL), 1);
    EXPECT_ERROR("cuLaunchCooperativeKernel",
                 cuLaunchCooperativeKernel(blur, 100000, 1, 1, 256, 1, 1, 0, NULL, array), 720,
                 "100000 blocks");
    EXPECT_ERROR("an array that ends in junk", cuLaunchKernel(five, 1, 1, 1, 1, 1, 1, 0, NULL, wild, NULL), 1,
                 "5 parameters", "2 arguments");
    EXPECT_ERROR("no array", cuLaunchKernel(five, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), 1, "5 parameters",
                 "0 arguments");
#if defined(__GNUC__) && defined(__OPTIMIZE__)
    EXPECT_ERROR("an array whose length the compiler knows", cuLaunchKernelEx(&config, five, array, NULL), 1,
                 "5 parameters", "1 argument");
#endif

    node.func = blur;
    node.gridDimX = node.gridDimZ = node.blockDimX = node.blockDimY = node.blockDimZ = 1;
    node.gridDimY = 70000;
    node.kernelParams = array;
    CUDRV_CHECK(cuGraphCreate(&graph, 0));
    EXPECT_ERROR("cuGraphAddKernelNode", cuGraphAddKernelNode(&added, graph, NULL, 0, &node), 1, "blur(int*)",
                 "grid's y is 70000");
    node.gridDimY = 1;
    expect_success("a right node", cuGraphAddKernelNode(&added, graph, NULL, 0, &node));
    CUDRV_CHECK(cuGraphDestroy(graph));
}

static void copies_and_events(void)
{
    char host[500] = "", first[32], second[32];
    CUevent event;
    EXPECT_ERROR("cuMemcpyHtoD", cuMemcpyHtoD(out, host, sizeof host), 1, "500 bytes", "400 bytes");
    EXPECT_ERROR("cuMemcpyDtoHAsync", cuMemcpyDtoHAsync(host, out, sizeof host, NULL), 1, "500 bytes",
                 "source");
    CUDRV_CHECK(cuEventCreate(&event, 0));
    expect_success("cuEventRecord", cuEventRecord(event, NULL));
    CUcontext other = new_context();
    snprintf(first, sizeof first, "%#llx", (unsigned long long)(uintptr_t)context);
    snprintf(second, sizeof second, "%#llx", (unsigned long long)(uintptr_t)other);
    EXPECT_ERROR("an event of another context", cuEventRecord(event, NULL), 400, "the event", first, second);
    CUDRV_CHECK(cuCtxDestroy(other));
    CUDRV_CHECK(cuCtxSetCurrent(context));
    CUDRV_CHECK(cuEventDestroy(event));
}

static void links(void)
{
    static char unit[] = PTX_HEADER ".visible .func helper()\n{\nret;\n}\n";
    CUlinkState link;
    void *cubin;
    size_t size;
    CUDRV_CHECK(cuLinkCreate(0, NULL, NULL, &link));
    CUDRV_CHECK(cuLinkAddData(link, CU_JIT_INPUT_PTX, unit, sizeof unit, "first.ptx", 0, NULL, NULL));
    EXPECT_ERROR("cuLinkAddData, with no log",
                 cuLinkAddData(link, CU_JIT_INPUT_PTX, unit, sizeof unit, "second.ptx", 0, NULL, NULL), 300,
                 "helper is defined twice", "first.ptx", "second.ptx");
    CUDRV_CHECK(cuLinkDestroy(link));

    CUDRV_CHECK(cuLinkCreate(0, NULL, NULL, &link));
    if (in_setting("mock"))
        CUDRV_CHECK(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "kernels/unresolved.ptx", 0, NULL, NULL));
    else
        CUDRV_CHECK(
            cuLinkAddFile(link, CU_JIT_INPUT_CUBIN, cubin_for("unresolved", device_sm()), 0, NULL, NULL));
    /* One driver has given either code. */
    const CUresult code = cuLinkComplete(link, &cubin, &size);
    EXPECT_ERROR("cuLinkComplete, with no log", code, code == 300 ? 300 : 999, "defined_elsewhere",
                 "is undefined", "unresolved.");
    EXPECT("needs no reboot", !strstr(reported, "reboot"));
    CUDRV_CHECK(cuLinkDestroy(link));
}

static void text_without_nul(void)
{
    static const char ptx[] = PTX_HEADER ".visible .entry k()\n{\nret;\n}\n";
    char twice[2 * sizeof ptx], with_word[sizeof ptx + 4];
    CUmodule loaded;
    snprintf(twice, sizeof twice, "%s%s", ptx, ptx);
    snprintf(with_word, sizeof with_word, "%s\x9c\x41\x01", ptx);
    EXPECT_ERROR("PTX that runs into the next array", cuModuleLoadData(&loaded, twice), 218,
                 "lacks its final NUL");
    EXPECT_ERROR("PTX that runs into a number", cuModuleLoadData(&loaded, with_word), 218,
                 "lacks its final NUL");
#ifndef _WIN32
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    const char *at_the_edge = memcpy(pages + page - (sizeof ptx - 1), ptx, sizeof ptx - 1);
    EXPECT_ERROR("PTX that runs off its mapping", cuModuleLoadData(&loaded, at_the_edge), 218,
                 "lacks its final NUL");
    munmap(pages, 2 * page);
#endif
}

#if CUDA_VERSION >= 12000
static void libraries(void)
{
    CUlibrary library;
    CUkernel found;
    size_t size = 0;
    char *image = read_file(cubin_for("api", other_sm()), &size);
    CUDRV_CHECK(cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
    free(image);
    EXPECT_ERROR("cuLibraryGetKernel, with no code for this GPU",
                 cuLibraryGetKernel(&found, library, "plain"), 209, "holds code for");
    CUDRV_CHECK(cuLibraryUnload(library));
    EXPECT_ERROR("cuLibraryLoadFromFile",
                 cuLibraryLoadFromFile(&library, "kernels", NULL, NULL, 0, NULL, NULL, 0), 301,
                 "a directory");
    CUDRV_CHECK(cuLibraryLoadFromFile(&library, "kernels/api.fatbin", NULL, NULL, 0, NULL, NULL, 0));
    EXPECT_ERROR("cuLibraryGetKernel", cuLibraryGetKernel(&found, library, "blurr"), 500, "blur(int*)");
    EXPECT("cuLibraryGetGlobal", !cuLibraryGetGlobal(NULL, &size, library, "table") && size == 16);
    CUDRV_CHECK(cuLibraryUnload(library));
}

#define NO_EXTRAS CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE

static CUresult tiled(unsigned rank, size_t offset, cuuint64_t stride, unsigned width, unsigned height,
                      CUtensorMapSwizzle swizzle)
{
    static CUtensorMap map;
    const cuuint64_t dims[] = {512, 512, 1, 1, 1, 1}, strides[] = {stride, 0, 0, 0, 0};
    const cuuint32_t box[] = {width, height, 1, 1, 1, 1}, steps[] = {1, 1, 1, 1, 1, 1};
    return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rank, (void *)(out + offset), dims,
                                  strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, NO_EXTRAS);
}

static CUresult im2col(unsigned pixels)
{
    static CUtensorMap map;
    const cuuint64_t dims[] = {16, 64, 2}, strides[] = {64, 4096};
    const cuuint32_t steps[] = {1, 1, 1};
    const int corner[] = {0};
    return cuTensorMapEncodeIm2col(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, (void *)out, dims, strides,
                                   corner, corner, 16, pixels, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                   CU_TENSOR_MAP_SWIZZLE_NONE, NO_EXTRAS);
}

static void tensor_maps(void)
{
    const CUtensorMapSwizzle none = CU_TENSOR_MAP_SWIZZLE_NONE;
    if (device_sm() < 90) {
        skip("tensor maps", "they came with sm_90");
        return;
    }
    expect_success("a right tensor map", tiled(2, 0, 2048, 64, 8, none));
    EXPECT_ERROR("its rank", tiled(6, 0, 2048, 64, 8, none), 1, "tensorRank is 6", "from 1 to 5");
    EXPECT_ERROR("its alignment", tiled(2, 4, 2048, 64, 8, none), 1, "globalAddress", "16 bytes");
    EXPECT_ERROR("its stride", tiled(2, 0, 2052, 64, 8, none), 1, "globalStrides[0] is 2052",
                 "multiple of 16");
    EXPECT_ERROR("its box", tiled(2, 0, 2048, 64, 300, none), 1, "boxDim[1] is 300", "256");
    EXPECT_ERROR("its box's row", tiled(2, 0, 2048, 3, 8, none), 1, "boxDim[0] is 3", "multiple of 16 bytes");
    EXPECT_ERROR("its box's size", tiled(2, 0, 2048, 256, 256, none), 1, "262144 bytes", "shared memory");
    EXPECT_ERROR("its swizzle", tiled(2, 0, 2048, 64, 8, CU_TENSOR_MAP_SWIZZLE_128B), 1, "256 bytes",
                 "128-byte swizzle");
    expect_success("a right im2col map", im2col(32));
    EXPECT_ERROR("its pixels", im2col(2000), 1, "pixelsPerColumn is 2000", "1024");
}
#endif

static CUresult wrapper(CUfunction function)
{
    return (cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 100000, NULL, NULL, NULL);
}

/* Neither call is routed, so only the driver's log can tell. */
static void unrouted(void)
{
    CUDRV_SYMBOL_TYPE(cuLaunchKernel) pointer = cuLaunchKernel;
    CUfunction nothing = kernel("nothing");
    int version = 0;
    CUDRV_CHECK(cuDriverGetVersion(&version));
    if (version < 12090) {
        skip("the driver's log", "it came with CUDA 12.9");
        return;
    }
    if (!on_linux("the driver's log"))
        return;
    CUDRV_REPORT(wrapper(nothing));
    report("the log reaches a wrapper's report",
           strstr(reported, "of cuLaunchKernel") && strstr(reported, "cuFuncSetAttribute"), reported);
    CUDRV_REPORT(pointer(nothing, 1, 1, 1, 1, 1, 1, 100000, NULL, NULL, NULL));
    report("and a function pointer's",
           strstr(reported, "shared memory") && strstr(reported, "cuFuncSetAttribute"), reported);
}

int main(void)
{
    cudrv_check_set_handler(keep, NULL);
    set_up("kernels/api.fatbin");
    launches();
    copies_and_events();
    links();
    text_without_nul();
#if CUDA_VERSION >= 12000
    libraries();
    tensor_maps();
#endif
    unrouted();
    return tear_down();
}
