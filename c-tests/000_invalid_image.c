/* "cuModuleLoad says CUDA_ERROR_INVALID_IMAGE, and my kernel compiles."
 * Three different mistakes hide behind the codes of that one call. */
#include "driver_checks.h"

enum { WIDTH = 64, HEIGHT = 32 };

static void without_a_driver(void)
{
    CUmodule module;
    cudrv_image *image;

    EXPECT_ERROR("a missing cubin", cudrv_module_load(&module, "kernels/absent.cubin"),
                 CUDA_ERROR_FILE_NOT_FOUND, "/kernels/absent.cubin", "does not exist");
    EXPECT_ERROR("an object file named .cubin", cudrv_module_load(&module, "kernels/object.cubin"),
                 CUDA_ERROR_INVALID_IMAGE, "object.cubin", "object file", "-cubin");

    CUDRV_CHECK(cudrv_image_open(&image, cubin_for("rgba", 80)));
    EXPECT_ERROR("an sm_80 cubin, were the GPU an sm_90", cudrv_image_check(image, 90, 13000),
                 CUDA_ERROR_NO_BINARY_FOR_GPU, "sm_80", "-arch=sm_90");
    cudrv_image_free(image);
}

static int is_what_the_cpu_computes(unsigned char pixels[HEIGHT][WIDTH][4], const float gains[3])
{
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            for (int channel = 0; channel < 4; channel++) {
                const float level = channel == 3 ? 255 : gains[channel] * (float)(x + y);
                if (pixels[y][x][channel] != (level > 255 ? 255 : (int)level))
                    return 0;
            }
        }
    }
    return 1;
}

static void load_and_paint(void)
{
    const float gains[3] = {0.5f, 2.0f, 7.25f};
    static unsigned char pixels[HEIGHT][WIDTH][4];
    CUcontext context;
    CUmodule module;
    CUfunction paint;
    CUdeviceptr device_pixels, device_gains;
    cudrv_params *params;
    char arch[32];

    CUDRV_CHECK(cudrv_context_open(&context, 0));
    snprintf(arch, sizeof arch, "-arch=sm_%d", device_sm());
    EXPECT_ERROR("a cubin for another GPU", cudrv_module_load(&module, cubin_for("rgba", other_sm())),
                 CUDA_ERROR_NO_BINARY_FOR_GPU, "device 0", arch);

    CUDRV_CHECK(cudrv_module_load(&module, cubin_for("rgba", device_sm())));
    CUDRV_CHECK(cudrv_module_get_function(module, "paint", &paint));
    CUDRV_CHECK(cuMemAlloc(&device_pixels, sizeof pixels));
    CUDRV_CHECK(cuMemAlloc(&device_gains, sizeof gains));
    CUDRV_CHECK(cuMemcpyHtoD(device_gains, gains, sizeof gains));

    CUDRV_CHECK(cudrv_params_new(&params));
    CUDRV_CHECK(cudrv_params_push_pointer(params, device_pixels));
    CUDRV_CHECK(cudrv_params_push_pointer(params, device_gains));
    CUDRV_CHECK(
        cudrv_function_launch(paint, (cudrv_dim3){HEIGHT, 1, 1}, (cudrv_dim3){WIDTH, 1, 1}, 0, NULL, params));
    CUDRV_CHECK(cuMemcpyDtoH(pixels, device_pixels, sizeof pixels));
    EXPECT_ON_GPU("the kernel paints what the CPU computes", is_what_the_cpu_computes(pixels, gains));

    cudrv_params_free(params);
    CUDRV_CHECK(cudrv_module_unload(module));
    CUDRV_CHECK(cudrv_context_close(context));
}

int main(void)
{
    without_a_driver();
    WITH_GPU(load_and_paint);
    return failures != 0;
}
