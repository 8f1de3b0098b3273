/* "I get error 700 from cuMemcpyDtoH and cannot see why."
 * A cutil-era vector add, with three mistakes in it. */
#include "driver_checks.h"

#include <cutil/cutil_inline_drvapi.h>

enum { LENGTH = 1000, THREADS = 128, BLOCKS = (LENGTH + THREADS - 1) / THREADS };

static float a[LENGTH], b[LENGTH], sum[LENGTH];
static CUcontext context;
static CUmodule module;
static CUfunction vector_add;
static CUdeviceptr device_a, device_b, device_sum;
static cudrv_params *params;

static void push_arguments(CUdeviceptr first)
{
    cutilDrvSafeCall(cudrv_params_clear(params));
    cutilDrvSafeCall(cudrv_params_push_pointer(params, first));
    cutilDrvSafeCall(cudrv_params_push_pointer(params, device_b));
    cutilDrvSafeCall(cudrv_params_push_pointer(params, device_sum));
    cutilDrvSafeCall(cudrv_params_push_i32(params, LENGTH));
}

static void push_32_bit_layout(void)
{
    cutilDrvSafeCall(cudrv_params_clear(params));
    for (int i = 0; i < 4; i++)
        cutilDrvSafeCall(cudrv_params_push_u32(params, 0));
}

static void without_a_driver(void)
{
    cudrv_image *image;

    cutilDrvSafeCall(cudrv_image_open(&image, "kernels/vector_add.ptx"));
    push_32_bit_layout();
    EXPECT_ERROR("a 32-bit layout, against the file", cudrv_params_check(params, image, "vector_add"),
                 CUDA_ERROR_INVALID_VALUE, "argument 1 of vector_add", "8 bytes", "4 bytes");
    push_arguments(0);
    expect_success("the right layout, against the file", cudrv_params_check(params, image, "vector_add"));
    cudrv_image_free(image);
    printf("    700 is %s: %s\n", cudrv_error_name(700), cudrv_error_meaning(700));
}

static void set_up(void)
{
    cudrv_jit *jit;

    for (int i = 0; i < LENGTH; i++) {
        a[i] = (float)i;
        b[i] = (float)(3 * (LENGTH - i));
    }
    cutilDrvSafeCall(cudrv_context_open(&context, 0));
    cutilDrvSafeCall(cudrv_jit_new(&jit));
    cutilDrvSafeCall(cudrv_jit_set(jit, CU_JIT_MAX_REGISTERS, 32));
    cutilDrvSafeCall(cudrv_module_load_jit(&module, "kernels/vector_add.ptx", jit));
    cudrv_jit_free(jit);
    cutilDrvSafeCall(cudrv_module_get_function(module, "vector_add", &vector_add));
    cutilDrvSafeCall(cuMemAlloc(&device_a, sizeof a));
    cutilDrvSafeCall(cuMemAlloc(&device_b, sizeof b));
    cutilDrvSafeCall(cuMemAlloc(&device_sum, sizeof sum));
    cutilDrvSafeCall(cuMemcpyHtoD(device_a, a, sizeof a));
    cutilDrvSafeCall(cuMemcpyHtoD(device_b, b, sizeof b));
    cutilDrvSafeCall(cuFuncSetBlockShape(vector_add, THREADS, 1, 1));
}

static CUresult launch(void)
{
    return cudrv_function_launch(vector_add, (cudrv_dim3){BLOCKS, 1, 1}, (cudrv_dim3){THREADS, 1, 1}, 0, NULL,
                                 params);
}

/* Fetches the sums, and wipes them on the device for the next launch. */
static int every_element_is_right(void)
{
    int right = 1;
    cutilDrvSafeCall(cudrv_memcpy_dtoh(sum, device_sum, LENGTH * sizeof *sum));
    for (int i = 0; i < LENGTH; i++)
        right &= sum[i] == a[i] + b[i];
    cutilDrvSafeCall(cuMemcpyHtoD(device_sum, a, sizeof a));
    return right;
}

/* A fault costs the process its context, so this has a process of its own. */
static void pass_a_bad_pointer(void)
{
    set_up();
    push_arguments((unsigned)device_a);
    cudrv_pointer_checks_set(1);
    EXPECT_ERROR("a bad pointer, with pointer checks on", launch(), CUDA_ERROR_INVALID_VALUE, "argument 1",
                 "32 bits");
    cudrv_pointer_checks_set(0);
    expect_success("without them the driver launches it", launch());
    EXPECT_ERROR("and the copy gives 700", cudrv_memcpy_dtoh(sum, device_sum, sizeof sum),
                 CUDA_ERROR_ILLEGAL_ADDRESS, "an earlier kernel faulted", "vector_add(", "compute-sanitizer");
}

static void add_vectors(void)
{
    static float roomy[2 * LENGTH];
    const float *result = roomy;

    in_child("a bad pointer", pass_a_bad_pointer);
    set_up();
    push_32_bit_layout();
    EXPECT_ERROR("a 32-bit layout for cuParamSetv", cudrv_params_apply(params, vector_add),
                 CUDA_ERROR_INVALID_VALUE, "argument 1 of vector_add", "8 bytes", "4 bytes");
    EXPECT_ERROR("a copy sized by sizeof a pointer",
                 cudrv_memcpy_dtoh(roomy, device_sum, LENGTH * sizeof result), CUDA_ERROR_INVALID_VALUE,
                 "8000 bytes", "source", "4000 bytes", "sizeof a pointer");

    push_arguments(device_a);
    cutilDrvSafeCall(cudrv_params_apply(params, vector_add));
    cutilDrvSafeCall(cuLaunchGrid(vector_add, BLOCKS, 1));
    EXPECT_ON_GPU("the old launch adds every element", every_element_is_right());

    cutilDrvSafeCall(launch());
    EXPECT_ON_GPU("the new launch adds every element", every_element_is_right());
    cutilDrvSafeCall(cudrv_module_unload(module));
    cutilDrvSafeCall(cudrv_context_close(context));
}

int main(void)
{
    cutilDrvSafeCall(cudrv_params_new(&params));
    without_a_driver();
    WITH_GPU(add_vectors);
    cudrv_params_free(params);
    return failures != 0;
}
