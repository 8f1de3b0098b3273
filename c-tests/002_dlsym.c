/* "It works when I link the driver, and gives error 1 when I load it with dlsym."
 * dlsym knows neither types nor versions. */
#include "driver_checks.h"

#include <dlfcn.h>

/* The calls that differ between the linked program and the loaded one. */
struct driver {
    CUDRV_SYMBOL_TYPE(cuMemAlloc) allocate;
    CUDRV_SYMBOL_TYPE(cuMemcpyHtoD) to_device;
    CUDRV_SYMBOL_TYPE(cuLaunchKernel) launch;
    CUDRV_SYMBOL_TYPE(cuMemcpyDtoH) to_host;
    CUDRV_SYMBOL_TYPE(cuMemFree) release;
};

static void without_a_driver(void)
{
    CUDRV_SYMBOL_TYPE(cuMemAlloc) allocate;

    printf("    1 is %s: %s\n", cudrv_error_name(1), cudrv_error_meaning(1));
    EXPECT("error 1 is read as a driver code", !strcmp(cudrv_error_name(1), "CUDA_ERROR_INVALID_VALUE"));
    EXPECT_ERROR("an unversioned name", cudrv_symbol_get("cuMemAlloc", &allocate), CUDA_ERROR_INVALID_VALUE,
                 "cuMemAlloc_v2", "CUDRV_SYMBOL_GET");
}

static void make_the_mistakes(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *symbol;
    struct driver guessed;
    CUdeviceptr number = 0;
    unsigned value = 7;

    symbol = dlsym(library, "cuMemAlloc");
    memcpy(&guessed.allocate, &symbol, sizeof symbol);
    EXPECT_ERROR("dlsym of an unversioned name",
                 cudrv_error_diagnose(guessed.allocate(&number, 4), "cuMemAlloc"), CUDA_ERROR_INVALID_CONTEXT,
                 "32-bit first version", "CUDRV_SYMBOL_GET");

    /* CUDRV_SYMBOL_GET(cuMemcpyHtoD, &guessed.to_host) would not compile. */
    symbol = dlsym(library, CUDRV_SYMBOL_NAME(cuMemcpyHtoD));
    memcpy(&guessed.to_host, &symbol, sizeof symbol);
    CUDRV_CHECK(cuMemAlloc(&number, sizeof value));
    EXPECT_ERROR("dlsym of the wrong copy",
                 cudrv_error_diagnose(guessed.to_host(&value, number, 4), "cuMemcpyDtoH"),
                 CUDA_ERROR_INVALID_VALUE, "direction of a copy");
    EXPECT_ERROR("the same copy through cudrv", cudrv_memcpy_htod((CUdeviceptr)&value, (void *)number, 4),
                 CUDA_ERROR_INVALID_VALUE, "swapped");
    CUDRV_CHECK(cuMemFree(number));
    dlclose(library);
}

static unsigned add_three_to(unsigned value, const struct driver *driver)
{
    CUmodule module;
    CUfunction add_three;
    CUdeviceptr number;
    void *arguments[] = {&number};

    CUDRV_CHECK(cudrv_module_load(&module, "kernels/add_three.ptx"));
    CUDRV_CHECK(cudrv_module_get_function(module, "add_three", &add_three));
    CUDRV_CHECK(driver->allocate(&number, sizeof value));
    CUDRV_CHECK(driver->to_device(number, &value, sizeof value));
    CUDRV_CHECK(driver->launch(add_three, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
    CUDRV_CHECK(driver->to_host(&value, number, sizeof value));
    CUDRV_CHECK(driver->release(number));
    CUDRV_CHECK(cudrv_module_unload(module));
    return value;
}

static void link_and_load(void)
{
    const struct driver linked = {cuMemAlloc, cuMemcpyHtoD, cuLaunchKernel, cuMemcpyDtoH, cuMemFree};
    struct driver loaded;
    CUcontext context;

    CUDRV_CHECK(cudrv_context_open(&context, 0));
    make_the_mistakes();

    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuMemAlloc, &loaded.allocate));
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuMemcpyHtoD, &loaded.to_device));
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuLaunchKernel, &loaded.launch));
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuMemcpyDtoH, &loaded.to_host));
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuMemFree, &loaded.release));
    const unsigned by_linking = add_three_to(7, &linked), by_loading = add_three_to(7, &loaded);
    EXPECT_ON_GPU("linked, 7 becomes 10", by_linking == 10);
    EXPECT_ON_GPU("loaded, 7 becomes 10", by_loading == 10);
    CUDRV_CHECK(cudrv_context_close(context));
}

int main(void)
{
    without_a_driver();
    WITH_GPU(link_and_load);
    return failures != 0;
}
