/* Reading images from C, with no driver. */
#include "../driver_checks.h"

static cudrv_image *opened(const char *path)
{
    cudrv_image *image = NULL;
    CUDRV_CHECK(cudrv_image_open(&image, path));
    return image;
}

static void outline(void)
{
    const char text[] = ".version 8.4\n.target sm_90a\n.address_size 64\n";
    const cudrv_image_info *info = NULL;
    cudrv_image *image = NULL;
    CUDRV_CHECK(cudrv_image_new(&image, text, strlen(text)));
    CUDRV_CHECK(cudrv_image_get_info(image, &info));
    EXPECT("PTX is one piece of code", info->kind == CUDRV_IMAGE_PTX && info->code_count == 1);
    const cudrv_code_info *code = info->codes[0];
    EXPECT("its target", code->sm == 90 && code->sm_suffix == 'a');
    EXPECT("its version", code->ptx_major == 8 && code->ptx_minor == 4);
    expect_success("it suits sm_90 and CUDA 12.4", cudrv_image_check(image, 90, 12040));
    expect_success("it is sound", cudrv_image_check(image, 0, 0));
    EXPECT_ERROR("another GPU", cudrv_image_check(image, 100, 0), CUDA_ERROR_INVALID_PTX, "sm_90a", "sm_100");
    EXPECT_ERROR("an older driver", cudrv_image_check(image, 0, 12020), CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                 "CUDA 12.4", "CUDA 12.2");
    cudrv_image_free(image);

    image = opened("kernels/old_gpus.fatbin");
    CUDRV_CHECK(cudrv_image_get_info(image, &info));
    EXPECT("a fatbin's entries", info->kind == CUDRV_IMAGE_FATBIN && info->code_count == 2 &&
                                     info->codes[1]->kind == CUDRV_IMAGE_CUBIN && info->codes[1]->sm == 80);
    EXPECT_ERROR("no entry for the GPU", cudrv_image_check(image, 90, 0), CUDA_ERROR_NO_BINARY_FOR_GPU,
                 "old_gpus.fatbin", "sm_75, sm_80", "-arch=sm_90");
    cudrv_image_free(image);
}

static void symbols(void)
{
    cudrv_image *image = opened("kernels/api.fatbin");
    const cudrv_kernel_info *kernel = NULL, *on_sm_80 = NULL;
    CUDRV_CHECK(cudrv_image_get_kernel(image, 90, "scale<double>", &kernel));
    EXPECT("a kernel's names", !strcmp(kernel->name, "_Z5scaleIdEvPiT_") &&
                                   !strcmp(kernel->demangled, "void scale<double>(int*, double)"));
    const cudrv_param_info *last = kernel->params[kernel->param_count - 1];
    EXPECT("its parameters", kernel->params[0]->kind == CUDRV_TYPE_POINTER && last->offset == 8 &&
                                 last->size == 8 && last->kind == CUDRV_TYPE_FLOAT &&
                                 !strcmp(last->type_name, "double"));
    EXPECT_ERROR("an ambiguous name", cudrv_image_get_kernel(image, 90, "scale", &kernel),
                 CUDA_ERROR_NOT_FOUND, "scale<float>", "scale<double>");

    CUDRV_CHECK(cudrv_image_get_kernel(image, 90, "with_aligned", &kernel));
    CUDRV_CHECK(cudrv_image_get_kernel(image, 80, "with_aligned", &on_sm_80));
    EXPECT("each GPU's offsets stay valid",
           kernel->params[1]->offset == 48 && on_sm_80->params[1]->offset == 32);

    const cudrv_image_contents *contents = NULL;
    CUDRV_CHECK(cudrv_image_get_contents(image, 0, &contents));
    const cudrv_global_info *global = contents->globals[0];
    EXPECT("the globals",
           contents->global_count == 3 && !strcmp(global->demangled, "settings::gain") && global->size == 4);
    EXPECT("nothing is missing", contents->complete && contents->unresolved_count == 0);
    cudrv_image_free(image);

    image = opened("kernels/unresolved.ptx");
    CUDRV_CHECK(cudrv_image_get_contents(image, 0, &contents));
    EXPECT("an unresolved extern", contents->kernel_count == 1 && contents->unresolved_count == 1 &&
                                       !strcmp(contents->unresolved[0], "_Z17defined_elsewheref"));
    EXPECT_ERROR("it needs linking", cudrv_image_check(image, 0, 0), CUDA_ERROR_INVALID_PTX,
                 "defined_elsewhere(float)", "link");
    cudrv_image_free(image);
}

static void arguments(void)
{
    cudrv_image *image = opened("kernels/api.fatbin");
    cudrv_params *params = NULL;
    CUDRV_CHECK(cudrv_params_new(&params));
    CUDRV_CHECK(cudrv_params_push_pointer(params, 0));
    expect_success("right arguments", cudrv_params_check(params, image, "blur"));
    EXPECT("too few", cudrv_params_check(params, image, "plain") && strstr(cudrv_last_error_cause(), "2 "));
    CUDRV_CHECK(cudrv_params_push_i32(params, 1));
    EXPECT_ERROR("an int for the PTX's float", cudrv_params_check(params, image, "plain"),
                 CUDA_ERROR_INVALID_VALUE, "plain", ".f32");
    cudrv_params_free(params);
    cudrv_image_free(image);
}

static void bad_images(void)
{
    size_t size = 0;
    char *bytes = read_file("kernels/api.fatbin", &size);
    cudrv_image *image = NULL;
    EXPECT_ERROR("a missing file", cudrv_image_open(&image, "absent"), CUDA_ERROR_FILE_NOT_FOUND, "/absent");
    EXPECT_ERROR("half a fatbin", cudrv_image_new(&image, bytes, size / 2), CUDA_ERROR_INVALID_IMAGE,
                 "truncated");
    EXPECT_ERROR("size 0", cudrv_image_new(&image, bytes, 0), CUDA_ERROR_INVALID_IMAGE, "empty");
    EXPECT_ERROR("a huge size", cudrv_image_new(&image, bytes, (size_t)1 << 40), CUDA_ERROR_INVALID_IMAGE,
                 "limit");
    EXPECT_ERROR("size -1", cudrv_image_new(&image, bytes, SIZE_MAX), CUDA_ERROR_INVALID_VALUE, "size");
    EXPECT("no output is written", image == NULL);

    CUDRV_CHECK(cudrv_image_new(&image, bytes, size));
    free(bytes);
    expect_success("the bytes are copied", cudrv_image_check(image, 90, 0));
    EXPECT("huge numbers are only numbers", cudrv_image_check(image, UINT32_MAX, UINT32_MAX) == CUDA_SUCCESS);
    cudrv_image_free(image);
}

#define REFUSES_NULL(call) EXPECT_ERROR(#call, call, CUDA_ERROR_INVALID_VALUE, "NULL")

static void nulls(void)
{
    cudrv_image *image = opened("kernels/api.ptx"), *other = NULL;
    cudrv_params *params = NULL;
    const cudrv_image_info *info = NULL;
    const cudrv_image_contents *contents = NULL;
    const cudrv_kernel_info *kernel = NULL;
    CUDRV_CHECK(cudrv_params_new(&params));
    REFUSES_NULL(cudrv_image_open(NULL, "kernels/api.ptx"));
    REFUSES_NULL(cudrv_image_open(&other, NULL));
    REFUSES_NULL(cudrv_image_new(NULL, "x", 1));
    REFUSES_NULL(cudrv_image_new(&other, NULL, 1));
    REFUSES_NULL(cudrv_image_get_info(NULL, &info));
    REFUSES_NULL(cudrv_image_get_info(image, NULL));
    REFUSES_NULL(cudrv_image_get_contents(NULL, 0, &contents));
    REFUSES_NULL(cudrv_image_get_contents(image, 0, NULL));
    REFUSES_NULL(cudrv_image_get_kernel(NULL, 0, "blur", &kernel));
    REFUSES_NULL(cudrv_image_get_kernel(image, 0, NULL, &kernel));
    REFUSES_NULL(cudrv_image_get_kernel(image, 0, "blur", NULL));
    REFUSES_NULL(cudrv_image_check(NULL, 0, 0));
    REFUSES_NULL(cudrv_params_check(NULL, image, "blur"));
    REFUSES_NULL(cudrv_params_check(params, NULL, "blur"));
    REFUSES_NULL(cudrv_params_check(params, image, NULL));
    cudrv_image_free(NULL);
    cudrv_params_free(params);
    cudrv_image_free(image);
}

int main(void)
{
    outline();
    symbols();
    arguments();
    bad_images();
    nulls();
    return failures != 0;
}
