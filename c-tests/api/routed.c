/* CUDRV_CHECKED: plain driver calls, as an old program makes them. */
#define CUDRV_CHECKED
#include "fixture.h"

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

static void loads(void)
{
    static char log[200];
    const char *typo = PTX_HEADER ".visible .entry k()\n{\n.reg .u32 a;\naddd.u32 a, a, 1;\n}\n";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    const char *files[] = {"kernels/api.ptx", "kernels/api.fatbin", cubin_for("api", device_sm())};
    CUmodule loaded;
    CUfunction function;
    size_t size = 0;

    EXPECT_ERROR("cuModuleLoad", cuModuleLoad(&loaded, "kernels"), 301, "a directory");
    EXPECT("is reported where it stands",
           strstr(reported, "routed.c:") && strstr(reported, "cuModuleLoad: CUDA_ERROR_FILE"));
    EXPECT_ERROR("cuModuleLoadDataEx", cuModuleLoadDataEx(&loaded, typo, 2, options, values), 218,
                 "7 | addd.u32");
    EXPECT("the program gets its own log too", strstr(log, "addd"));
    EXPECT_ERROR("cuModuleLoadData", cuModuleLoadData(&loaded, "__global__ void k() {}"), 200, "source");
    for (size_t i = 0; i < COUNT(files); i++) {
        char *image = read_file(files[i], &size);
        CUDRV_CHECK(cuModuleLoadData(&loaded, image));
        free(image);
        expect_success("an image with no size gives its names",
                       cuModuleGetGlobal(NULL, &size, loaded, "settings::gain"));
        EXPECT_ERROR("cuModuleGetFunction", cuModuleGetFunction(&function, loaded, "blurr"), 500,
                     "blur(int*)");
        CUDRV_CHECK(cuModuleUnload(loaded));
    }
    EXPECT_ERROR("cuMemcpyHtoD", cuMemcpyHtoD(out + 300, log, sizeof log), 1, "200 bytes", "destination");
}

static void old_launches(void)
{
    CUfunction plain = kernel("plain"), blur = kernel("blur");
    CUdeviceptr host = (CUdeviceptr)0x1000;

    CUDRV_CHECK(cuFuncSetBlockShape(plain, 1, 1, 1));
    EXPECT_ERROR("no arguments set", cuLaunchGrid(plain, 1, 1), 1, "12 bytes", "given 0");
    CUDRV_CHECK(cuParamSeti(plain, 0, (unsigned)out));
    CUDRV_CHECK(cuParamSetf(plain, 4, 9));
    CUDRV_CHECK(cuParamSetSize(plain, 8));
    EXPECT_ERROR("a pointer through cuParamSeti", cuLaunchGrid(plain, 1, 1), 1, "argument 1 of plain",
                 "cuParamSeti", "cuParamSetv");
    CUDRV_CHECK(cuParamSetv(plain, 0, &out, sizeof out));
    CUDRV_CHECK(cuParamSeti(plain, 8, 9));
    CUDRV_CHECK(cuParamSetSize(plain, 12));
    EXPECT_ERROR("a float through cuParamSeti", cuLaunch(plain), 1, "argument 2", "cuParamSetf");
    CUDRV_CHECK(cuParamSetf(plain, 8, 9));
    CUDRV_CHECK(cuParamSetSize(plain, 16));
    EXPECT_ERROR("padding at the tail", cuLaunchGridAsync(plain, 1, 1, NULL), 701, "12 bytes", "given 16");
    CUDRV_CHECK(cuParamSetSize(plain, 12));
    EXPECT_ERROR("an empty grid", cuLaunchGrid(plain, 0, 1), 1, "grid's x is 0");
    EXPECT_ERROR("too wide a block", cuFuncSetBlockShape(plain, 2048, 1, 1), 1, "block's x is 2048");
    CUDRV_CHECK(cuFuncSetSharedSize(plain, 64));
    EXPECT_RESULT("a right launch", cuLaunchGrid(plain, 1, 1), 9);

    CUfunction five = kernel("five");
    double bias = 100;
    CUDRV_CHECK(cuFuncSetBlockShape(five, 1, 1, 1));
    CUDRV_CHECK(cuParamSetv(five, 0, &out, sizeof out));
    CUDRV_CHECK(cuParamSeti(five, 8, 10));
    CUDRV_CHECK(cuParamSetf(five, 16, 2));
    CUDRV_CHECK(cuParamSeti(five, 20, 3));
    CUDRV_CHECK(cuParamSetv(five, 24, &bias, sizeof bias));
    CUDRV_CHECK(cuParamSetSize(five, 32));
    EXPECT_RESULT("a size_t through cuParamSeti", cuLaunchGrid(five, 1, 1), 123);

    CUDRV_CHECK(cuFuncSetBlockShape(blur, 1, 1, 1));
    CUDRV_CHECK(cuParamSetv(blur, 0, &host, sizeof host));
    CUDRV_CHECK(cuParamSetSize(blur, 8));
    EXPECT_ERROR("a bad pointer", cuLaunchGrid(blur, 1, 1), 1, "argument 1 of blur", "32 bits");
    CUDRV_CHECK(cuParamSeti(blur, 0, (unsigned)out));
    CUDRV_CHECK(cuParamSeti(blur, 4, (unsigned)(out >> 32)));
    EXPECT_RESULT("a pointer set in halves", cuLaunchGrid(blur, 1, 1), 1);
}

static void new_launches(void)
{
    CUfunction blur = kernel("blur");
    CUdeviceptr pointer = 0x1000;
    size_t size = 4;
    void *array[] = {&pointer};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &pointer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};

    EXPECT_ERROR("a bad pointer in an array", cuLaunchKernel(blur, 1, 1, 1, 1, 1, 1, 0, NULL, array, NULL), 1,
                 "argument 1", "32 bits");
    CUdeviceptr unused[] = {0, 0x1000};
    void *ignored[] = {&unused[0], &unused[1]};
    cudrv_pointer_checks_set(0);
    expect_success("pointer checks can be turned off",
                   cuLaunchKernel(kernel("ignore"), 1, 1, 1, 1, 1, 1, 0, NULL, ignored, NULL));
    pointer = out;
    EXPECT_ERROR("a short buffer", cuLaunchKernel(blur, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), 1, "8 bytes",
                 "given 4");
    size = 8;
    EXPECT_RESULT("a right buffer", cuLaunchKernel(blur, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), 1);
    EXPECT_RESULT("a right array", cuLaunchKernel(blur, 1, 1, 1, 1, 1, 1, 0, NULL, array, NULL), 1);
}

int main(void)
{
    cudrv_check_set_handler(keep, NULL);
    set_up("kernels/api.ptx");
    loads();
    old_launches();
    new_launches();
    return tear_down();
}
