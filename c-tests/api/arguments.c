/* Arguments: counted, sized, typed and packed. */
#include "fixture.h"

/* five(out, size_t, float, int, double), with one argument given in the wrong way or left out. */
enum mistake {
    NONE,
    TOO_FEW,
    TOO_MANY,
    SHORT_POINTER,
    SHORT_SIZE,
    DOUBLE_FOR_FLOAT,
    INT_FOR_FLOAT,
    FLOAT_FOR_INT
};

static CUresult launch_five(enum mistake mistake)
{
    cudrv_params_clear(params);
    mistake == SHORT_POINTER ? cudrv_params_push_u32(params, (unsigned)out)
                             : cudrv_params_push_pointer(params, out);
    mistake == SHORT_SIZE ? cudrv_params_push_i32(params, 10) : cudrv_params_push_u64(params, 10);
    mistake == DOUBLE_FOR_FLOAT ? cudrv_params_push_f64(params, 2)
    : mistake == INT_FOR_FLOAT  ? cudrv_params_push_i32(params, 2)
                                : cudrv_params_push_f32(params, 2);
    mistake == FLOAT_FOR_INT ? cudrv_params_push_f32(params, 3) : cudrv_params_push_i32(params, 3);
    if (mistake != TOO_FEW)
        cudrv_params_push_f64(params, 100);
    if (mistake == TOO_MANY)
        cudrv_params_push_u8(params, 0);
    return launch("five");
}

static void signatures(void)
{
    const char *signature = "five(int*, unsigned long, float, int, double)";
    EXPECT_ERROR("four for five", launch_five(TOO_FEW), 1, "5 parameters", "4 arguments", signature);
    EXPECT_ERROR("six for five", launch_five(TOO_MANY), 1, "5 parameters", "6 arguments", signature);
    EXPECT_ERROR("4 bytes for a pointer", launch_five(SHORT_POINTER), 1, "argument 1", "8 bytes", "4 bytes",
                 "push_pointer");
    EXPECT_ERROR("4 bytes for a size_t", launch_five(SHORT_SIZE), 1, "argument 2", "8 bytes", "4 bytes");
    EXPECT_ERROR("a double for a float", launch_five(DOUBLE_FOR_FLOAT), 1, "argument 3", "a float of 4",
                 "a double of 8");
    EXPECT_ERROR("an int for a float", launch_five(INT_FOR_FLOAT), 1, "argument 3", "be a float",
                 "is an integer");
    EXPECT_ERROR("a float for an int", launch_five(FLOAT_FOR_INT), 1, "argument 4", "be an integer",
                 "is a float");
    EXPECT_RESULT("the right five", launch_five(NONE), 123);
    cudrv_params_clear(params);
    expect_success("no arguments", launch("nothing"));
    expect_success("no arguments, the old way", cudrv_params_apply(params, kernel("nothing")));
}

/* An extern "C" kernel has no types in its name, and a cubin has none at all. */
static void types_without_mangling(int has_ptx)
{
    begin();
    cudrv_params_push_i32(params, 0x40e00000);
    if (has_ptx)
        EXPECT_ERROR("an int for a float, by the PTX", launch("plain"), 1, "argument 2", "be a float",
                     "is an integer");
    else
        EXPECT_RESULT("where types are unknown, the driver decides", launch("plain"), 7);
}

/* Launches the list in all three ways. `size` is the buffer's, or 0 where that depends on the GPU. */
static void packed(const char *name, size_t size, int expected)
{
    CUfunction function = kernel(name);
    void *buffer = NULL;
    size_t packed_size = 0;
    CUDRV_CHECK(cudrv_params_pack(params, function, &buffer, &packed_size));
    EXPECT(name, (size == 0 || packed_size == size) && !memcmp(buffer, &out, sizeof out));

    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &packed_size,
                     CU_LAUNCH_PARAM_END};
    EXPECT_RESULT("  as a buffer", cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra),
                  expected);
    EXPECT_RESULT("  as a list", launch(name), expected);
    CUDRV_CHECK(cuFuncSetBlockShape(function, 1, 1, 1));
    CUDRV_CHECK(cudrv_params_apply(params, function));
    EXPECT_RESULT("  through cuLaunchGrid", cuLaunchGrid(function, 1, 1), expected);
}

static void packing(void)
{
    const int vector[4] = {1, 2, 3, 40}, aligned[16] = {50};
    static int large[1000] = {[0] = 600, [999] = 7};
    CUfunction function;

    begin();
    cudrv_params_push_bytes(params, vector, sizeof vector, 16);
    packed("with_vector", 32, 41);
    begin();
    cudrv_params_push_i16(params, -9);
    packed("with_short", 10, -9);
    begin();
    cudrv_params_push_bytes(params, aligned, sizeof aligned, 64);
    cudrv_params_push_i32(params, 5);
    packed("with_aligned", 0, 55);
    begin();
    cudrv_params_push_bytes(params, large, sizeof large, 4);
    cudrv_params_push_bytes(params, large, sizeof large, 4);
    if (cudrv_module_get_function(module, "with_large", &function))
        skip("over 4 KiB of arguments", "this toolkit cannot compile that");
    else
        packed("with_large", 8008, 607);
}

int main(void)
{
    const char *files[] = {NULL, "kernels/api.ptx", "kernels/api.fatbin"};
    for (size_t i = 0; i < COUNT(files); i++) {
        set_up(files[i]);
        if (i == 1)
            CUDRV_CHECK(cudrv_params_bind(params, kernel("five")));
        signatures();
        types_without_mangling(files[i] != NULL);
        if (i < 2)
            packing();
        tear_down();
    }
    return failures != 0;
}
