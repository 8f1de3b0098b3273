/* "Copying my picture to a __device__ pointer gives error 1."
 * The variable has room for an address. The picture needs a buffer of its own. */
#include "driver_checks.h"

static const unsigned picture[8] = {2, 3, 5, 7, 11, 13, 17, 19};

static void without_a_driver(void)
{
    cudrv_image *image;
    const cudrv_image_contents *contents;

    CUDRV_CHECK(cudrv_image_open(&image, "kernels/picture.fatbin"));
    expect_success("the fatbin serves sm_80", cudrv_image_check(image, 80, 0));
    expect_success("the fatbin serves sm_90", cudrv_image_check(image, 90, 0));
    CUDRV_CHECK(cudrv_image_get_contents(image, 90, &contents));
    const size_t size = contents->globals[0]->size;
    printf("    the global holds %zu bytes; the picture has %zu\n", size, sizeof picture);
    EXPECT("the global is one pointer in size", size == sizeof(CUdeviceptr));
    cudrv_image_free(image);
}

static void point_and_read(void)
{
    unsigned seen[COUNT(picture)] = {0};
    CUcontext context;
    CUmodule module;
    CUfunction copy_picture;
    CUdeviceptr global, buffer, out;
    size_t size;
    cudrv_params *params;

    CUDRV_CHECK(cudrv_context_open(&context, 0));
    CUDRV_CHECK(cudrv_module_load(&module, "kernels/picture.fatbin"));
    CUDRV_CHECK(cudrv_module_get_global(module, "picture", &global, &size));
    EXPECT("the driver says only 1",
           cuMemcpyHtoD(global, picture, sizeof picture) == CUDA_ERROR_INVALID_VALUE);
    EXPECT_ERROR("32 bytes onto a pointer", cudrv_global_write(module, "picture", picture, sizeof picture),
                 CUDA_ERROR_INVALID_VALUE, "picture is 8 bytes", "32 bytes", "a buffer's address");

    CUDRV_CHECK(cudrv_global_attach(module, "picture", picture, sizeof picture, &buffer));
    CUDRV_CHECK(cudrv_module_get_function(module, "copy_picture", &copy_picture));
    CUDRV_CHECK(cuMemAlloc(&out, sizeof seen));
    CUDRV_CHECK(cudrv_params_new(&params));
    CUDRV_CHECK(cudrv_params_push_pointer(params, out));
    CUDRV_CHECK(cudrv_function_launch(copy_picture, (cudrv_dim3){1, 1, 1}, (cudrv_dim3){COUNT(seen), 1, 1}, 0,
                                      NULL, params));
    CUDRV_CHECK(cuMemcpyDtoH(seen, out, sizeof seen));
    EXPECT_ON_GPU("the kernel reads the picture through the global", !memcmp(seen, picture, sizeof picture));

    cudrv_params_free(params);
    CUDRV_CHECK(cudrv_module_unload(module));
    CUDRV_CHECK(cudrv_context_close(context));
}

int main(void)
{
    without_a_driver();
    WITH_GPU(point_and_read);
    return failures != 0;
}
