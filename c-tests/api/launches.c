/* Pointer checks, launch limits and faults. */
#include "fixture.h"

static CUresult pass_in(CUstream stream, CUdeviceptr pointer)
{
    cudrv_params_clear(params);
    cudrv_params_push_i32(params, 0);
    cudrv_params_push_pointer(params, pointer);
    return cudrv_function_launch(kernel("ignore"), one, one, 0, stream, params);
}

static CUresult pass(CUdeviceptr pointer)
{
    return pass_in(NULL, pointer);
}

static void pointers(void)
{
    void *pageable = calloc(16, 1), *pinned;
    CUdeviceptr managed, freed, global;
    size_t size;
    CUDRV_CHECK(cuMemAllocHost(&pinned, 16));
    CUDRV_CHECK(cuMemAllocManaged(&managed, 16, CU_MEM_ATTACH_GLOBAL));
    CUDRV_CHECK(cudrv_module_get_global(module, "table", &global, &size));
    CUDRV_CHECK(cuMemAlloc(&freed, 100));
    CUDRV_CHECK(cuMemFree(freed));

    expect_success("pointer checks are off at first", pass(freed));
    cudrv_pointer_checks_set(1);
    if (device_attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS))
        expect_success("a host pointer, which this GPU can read", pass((CUdeviceptr)pageable));
    else
        EXPECT_ERROR("a host pointer", pass((CUdeviceptr)pageable), 1, "argument 2 of ignore",
                     "pageable host pointer");
    EXPECT_ERROR("a pointer cut to 32 bits", pass((unsigned)(out + 4)), 1, "argument 2", "32 bits");
    EXPECT_ERROR("a pointer cut through an int", pass(0xffffffffc2e00000), 1, "argument 2", "32 bits");
    EXPECT_ERROR("a freed pointer", pass(freed), 1, "argument 2", "freed");
    EXPECT_ERROR("a freed pointer, the old way", cudrv_params_apply(params, kernel("ignore")), 1,
                 "argument 2", "freed");
    expect_success("NULL", pass(0));
    expect_success("managed memory", pass(managed));
    expect_success("pinned memory", pass((CUdeviceptr)pinned));
    expect_success("a global's address", pass(global));
    expect_success("inside an allocation", pass(out + 399));
    expect_success("one past its end", pass(out + 400));
    cudrv_pointer_checks_set(0);

    CUDRV_CHECK(cuCtxSynchronize());
    CUDRV_CHECK(cuMemFree(managed));
    CUDRV_CHECK(cuMemFreeHost(pinned));
    free(pageable);
}

static void pointers_on_a_gpu_that_reads_host_memory(void)
{
    setenv("MOCK_PAGEABLE", "1", 1);
    pointers();
    unsetenv("MOCK_PAGEABLE");
}

static void pointer_checks_from_the_environment(void)
{
    setenv("CUDRV_CHECK_POINTERS", "1", 1);
    set_up(NULL);
    EXPECT_ERROR("CUDRV_CHECK_POINTERS=1", pass(0x1000), 1, "argument 2", "32 bits");
}

static CUresult shaped(const char *name, cudrv_dim3 grid, cudrv_dim3 block, unsigned shared_bytes)
{
    return cudrv_function_launch(kernel(name), grid, block, shared_bytes, NULL, params);
}

#define DIM(x, y, z) ((cudrv_dim3){x, y, z})

static void limits(void)
{
    char most[16];
    snprintf(most, sizeof most, "%d",
             device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
    begin();
    EXPECT_ERROR("an empty grid", shaped("blur", DIM(0, 1, 1), one, 0), 1, "blur(int*)", "grid's x is 0",
                 "round");
    EXPECT_ERROR("an empty block", shaped("blur", one, DIM(32, 1, 0), 0), 1, "block's z is 0");
    EXPECT_ERROR("too tall a grid", shaped("blur", DIM(1, 70000, 1), one, 0), 1, "grid's y is 70000", "65535",
                 "in x");
    EXPECT_ERROR("too wide a block", shaped("blur", one, DIM(2048, 1, 1), 0), 1, "block's x is 2048", "1024");
    EXPECT_ERROR("too many threads", shaped("blur", one, DIM(64, 32, 1), 0), 1, "2048 threads",
                 "allows 1024");
    EXPECT_ERROR("past the launch bound", shaped("bounded", one, DIM(128, 1, 1), 0), 1, "128 threads",
                 "__launch_bounds__ allow 64");
    EXPECT_ERROR("shared memory, static counted", shaped("tiled", one, one, 20000), 1, "52000 bytes",
                 "32000 static", "49152", "cuFuncSetAttribute");
    EXPECT_ERROR("more shared memory than there is", shaped("tiled", one, one, 1 << 20), 1, "1080576 bytes",
                 most);
    CUDRV_CHECK(cuFuncSetAttribute(kernel("tiled"), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 20000));
    EXPECT_RESULT("the way out works", shaped("tiled", one, one, 20000), 7);
    cudrv_params_push_i32(params, 1);
    EXPECT_ERROR("too many registers", shaped("hungry", one, DIM(1024, 1, 1), 0), 701, "1024 threads",
                 "registers a thread", "65536", "at most 512");
}

static void illegal_address(void)
{
    int value;
    set_up(NULL);
    begin();
    CUDRV_CHECK(launch("blur"));
    CUfunction blur = kernel("blur");
    cudrv_params_clear(params);
    cudrv_params_push_pointer(params, 16);
    CUDRV_CHECK(launch("filters::sharpen"));
    EXPECT_ERROR("700 from a copy", cudrv_memcpy_dtoh(&value, out, 4), 700, "earlier kernel faulted",
                 "filters::sharpen(int*)", "lost its context", "compute-sanitizer");
    EXPECT_ERROR("700 from a free", cudrv_error_diagnose(cuMemFree(out), "cuMemFree"), 700,
                 "filters::sharpen(int*)");
    EXPECT_ERROR("700 from the next launch", cudrv_function_launch(blur, one, one, 0, NULL, params), 700,
                 "filters::sharpen(int*)");
}

static void blocking_launches(void)
{
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    set_up(NULL);
    CUfunction blur = kernel("blur");
    CUDRV_CHECK(cudrv_params_bind(params, blur));
    begin();
    CUDRV_CHECK(launch("blur"));
    cudrv_params_clear(params);
    cudrv_params_push_pointer(params, 16);
    EXPECT_ERROR("a launch that waits names its own fault", launch("filters::sharpen"), 700,
                 "a kernel faulted", "filters::sharpen");
    EXPECT_ERROR("and the next does not take the blame",
                 cudrv_function_launch(blur, one, one, 0, NULL, params), 700, "filters::sharpen");
}

/* What the mock does not model. */
static void misaligned_address(void)
{
    int value;
    set_up(NULL);
    cudrv_params_push_pointer(params, out + 1);
    CUDRV_CHECK(launch("blur"));
    EXPECT_ERROR("716 from a copy", cudrv_memcpy_dtoh(&value, out, 4), 716, "misaligned", "blur(int*)",
                 "compute-sanitizer");
}

#define GET(function)                                                                                        \
    CUDRV_SYMBOL_TYPE(function) function##_;                                                                 \
    CUDRV_CHECK(CUDRV_SYMBOL_GET(function, &function##_))

static void newer_kinds_of_memory(void)
{
    GET(cuStreamCreate);
    GET(cuStreamBeginCapture);
    GET(cuStreamEndCapture);
    GET(cuMemAllocAsync);
    GET(cuMemAddressReserve);
    CUstream stream;
    CUgraph graph;
    CUdeviceptr pointer;

    set_up(NULL);
    cudrv_pointer_checks_set(1);
    CUDRV_CHECK(cuStreamCreate_(&stream, CU_STREAM_NON_BLOCKING));
    CUDRV_CHECK(cuMemAllocAsync_(&pointer, 100, stream));
    expect_success("stream-ordered memory", pass_in(stream, pointer));
    CUDRV_CHECK(cuMemAddressReserve_(&pointer, 2 << 20, 0, 0, 0));
    expect_success("a reserved range", pass(pointer));
    begin();
    CUDRV_CHECK(launch("leak_heap"));
    CUDRV_CHECK(cuMemcpyDtoH(&pointer, out, sizeof pointer));
    expect_success("memory from a kernel's malloc", pass(pointer));
    CUDRV_CHECK(cuStreamBeginCapture_(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CUDRV_CHECK(cuMemAllocAsync_(&pointer, 100, stream));
    expect_success("a graph's own memory", pass_in(stream, pointer));
    expect_success("the checks do not spoil a capture", cuStreamEndCapture_(stream, &graph));
}

#if CUDA_VERSION >= 12040
static void a_library_kernel(void)
{
    GET(cuLibraryLoadFromFile);
    GET(cuLibraryGetKernel);
    CUlibrary library;
    CUkernel blur;

    set_up(NULL);
    CUDRV_CHECK(cuLibraryLoadFromFile_(&library, "kernels/api.fatbin", NULL, NULL, 0, NULL, NULL, 0));
    CUDRV_CHECK(cuLibraryGetKernel_(&blur, library, "_Z4blurPi"));
    EXPECT_ERROR("a CUkernel is checked", cudrv_function_launch((CUfunction)blur, one, one, 0, NULL, params),
                 1, "blur(int*)", "0 arguments");
    begin();
    EXPECT_RESULT("a CUkernel runs", cudrv_function_launch((CUfunction)blur, one, one, 0, NULL, params), 1);
}
#endif

int main(void)
{
    in_child("an illegal address", illegal_address);
    in_child("blocking launches", blocking_launches);
    in_child("the environment", pointer_checks_from_the_environment);
    if (in_setting("mock")) {
        skip("716, graph memory and CUkernel", "the mock driver does not have them");
    } else {
        in_child("a misaligned address", misaligned_address);
        in_child("newer kinds of memory", newer_kinds_of_memory);
#if CUDA_VERSION >= 12040
        in_child("a CUkernel", a_library_kernel);
#endif
    }
    set_up(NULL);
    pointers();
    if (in_setting("mock"))
        pointers_on_a_gpu_that_reads_host_memory();
    limits();
    return tear_down();
}
