/* "My memory pool is a global object, and CUDA misbehaves around main."
 * Destructors run in reverse order, and the driver registers its own at cuInit. A pool that is
 * constructed before that outlives the driver. 003_global_pool_runtime.cu is the runtime's side. */
#include "driver_checks.h"

static CUcontext context;
static CUdeviceptr early_pool, pool;

static void destroy_early_pool(void)
{
    EXPECT_ERROR("a pool that outlives the driver", cudrv_error_diagnose(cuMemFree(early_pool), "cuMemFree"),
                 CUDA_ERROR_DEINITIALIZED, "shut down", "before main returns");
    if (failures)
        _exit(1);
}

static void destroy_pool(void)
{
    expect_success("the pool is freed after main", cuMemFree(pool));
}

static void construct_pools(void)
{
    /* The mistake: this destructor is registered before the driver's, and so runs after it. */
    if (on_linux("a pool that outlives the driver"))
        atexit(destroy_early_pool);

    CUDRV_CHECK(cudrv_context_open(&context, 0));
    CUDRV_CHECK(cuMemAlloc(&early_pool, 1 << 20));
    expect_success("the pool is allocated before main", cuMemAlloc(&pool, 1 << 20));

    /* Done right: start the driver first. */
    atexit(destroy_pool);
}

__attribute__((constructor)) static void before_main(void)
{
    const char *meaning = cudrv_error_meaning(CUDA_ERROR_DEINITIALIZED);
    printf("    4 is %s: %s\n", cudrv_error_name(CUDA_ERROR_DEINITIALIZED), meaning);
    EXPECT("errors are explained before main", strstr(meaning, "exiting"));
    WITH_GPU(construct_pools);
}

static void launch_in_the_pool(void)
{
    const cudrv_dim3 one = {1, 1, 1};
    const CUdeviceptr slot = pool + 4096;
    const cudrv_arg argument = {&slot, sizeof slot, CUDRV_TYPE_POINTER};
    unsigned value = 100;
    CUmodule module;
    CUfunction add_three;

    CUDRV_CHECK(cudrv_module_load(&module, "kernels/add_three.ptx"));
    CUDRV_CHECK(cudrv_module_get_function(module, "add_three", &add_three));
    CUDRV_CHECK(cuMemcpyHtoD(slot, &value, sizeof value));
    for (int launch = 0; launch < 5; launch++)
        CUDRV_CHECK(cudrv_function_launch_args(add_three, one, one, 0, NULL, &argument, 1));
    CUDRV_CHECK(cuMemcpyDtoH(&value, slot, sizeof value));
    EXPECT_ON_GPU("kernels run in the pool", value == 115);
    CUDRV_CHECK(cudrv_module_unload(module));
}

int main(void)
{
    WITH_GPU(launch_in_the_pool);
    return failures != 0;
}
