/* What a correct program must never get from cudrv: a failed driver call, a refusal, or an accusation. */
#include "fixture.h"

static CUresult (*log_end)(unsigned *, unsigned), (*log_since)(unsigned *, char *, size_t *, unsigned);
static unsigned log_position;

/* Whether no driver call has failed since the last time. compute-sanitizer counts the same calls. */
static void expect_quiet(const char *name)
{
    static char log[64 << 10];
    size_t size = sizeof log / 2;
    if (!log_since) {
        skip(name, "the driver's log came with CUDA 12.9");
        return;
    }
    log[0] = 0;
    CUDRV_CHECK(log_since(&log_position, log, &size, 0));
    report(name, size == 0, log);
}

static void every_way_to_launch(CUfunction function, int with_buffer)
{
    const float factor = 2;
    const cudrv_arg args[] = {{&out, sizeof out, CUDRV_TYPE_POINTER},
                              {&factor, sizeof factor, CUDRV_TYPE_FLOAT}};
    void **array, *buffer;
    size_t size;
    begin();
    cudrv_params_push_f32(params, factor);
    CUDRV_CHECK(cudrv_params_bind(params, function));
    CUDRV_CHECK(cudrv_function_launch(function, one, one, 0, NULL, params));
    CUDRV_CHECK(cudrv_function_launch_args(function, one, one, 0, NULL, args, 2));
    CUDRV_CHECK(cudrv_params_array(params, function, NULL, &array));
    CUDRV_CHECK(cudrv_checked_launch_kernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, array, NULL));
    if (with_buffer)
        CUDRV_CHECK(cudrv_params_pack(params, function, &buffer, &size));
    CUDRV_CHECK(cuCtxSynchronize());
}

static void no_failed_calls(void)
{
    const char *files[] = {"kernels/api.ptx", "kernels/api.fatbin", cubin_for("api", device_sm())};
    CUmodule loaded;
    CUfunction function;
    CUdeviceptr address;
    size_t size;
    if (!cudrv_symbol_get("cuLogsCurrent", &log_end) && !cudrv_symbol_get("cuLogsDumpToMemory", &log_since))
        CUDRV_CHECK(log_end(&log_position, 0));
    cudrv_pointer_checks_set(1);
    for (size_t i = 0; i < COUNT(files); i++) {
        CUDRV_CHECK(cudrv_module_load(&loaded, files[i]));
        CUDRV_CHECK(cudrv_module_get_global(loaded, "settings::gain", &address, &size));
        CUDRV_CHECK(cudrv_module_get_function(loaded, "scale<float>", &function));
        every_way_to_launch(function, 1);
        CUDRV_CHECK(cudrv_module_get_function(loaded, "plain", &function));
        every_way_to_launch(function, 1);
        CUDRV_CHECK(cudrv_module_unload(loaded));
        expect_quiet("no driver call fails, for a module that we loaded");

        CUDRV_CHECK(cuModuleLoad(&loaded, files[i]));
        CUDRV_CHECK(cudrv_module_get_function(loaded, "scale<float>", &function));
        every_way_to_launch(function, 1);
        CUDRV_CHECK(cuModuleGetFunction(&function, loaded, "plain"));
        every_way_to_launch(function, 0);
        CUDRV_CHECK(cudrv_module_unload(loaded));
        expect_quiet("nor for one that we did not");
#if CUDA_VERSION >= 12050
        CUlibrary library;
        CUkernel found;
        CUDRV_CHECK(cuLibraryLoadFromFile(&library, files[i], NULL, NULL, 0, NULL, NULL, 0));
        CUDRV_CHECK(cuLibraryGetKernel(&found, library, "plain"));
        every_way_to_launch((CUfunction)found, 0);
        CUDRV_CHECK(cudrv_library_unload(library));
        CUDRV_CHECK(cudrv_library_load(&library, files[i]));
        CUDRV_CHECK(cudrv_library_get_kernel(library, "plain", &found));
        every_way_to_launch((CUfunction)found, 1);
        CUDRV_CHECK(cudrv_library_get_global(library, "settings::gain", &address, &size));
        CUDRV_CHECK(cudrv_library_unload(library));
        expect_quiet("nor for a library's kernel");
#endif
    }
    cudrv_pointer_checks_set(0);
}

/* We load k(u32); plain calls replace it with k(f32), at the same handles if the driver reuses them. */
static void stale_types(int launch_first)
{
    const char *integer = STORE_PTX("u32");
    int refused = 0;
    for (int i = 0; i < 50; i++) {
        CUmodule loaded;
        CUfunction k;
        CUDRV_CHECK(cudrv_module_load_data(&loaded, integer, strlen(integer)));
        if (launch_first) {
            CUDRV_CHECK(cudrv_module_get_function(loaded, "k", &k));
            begin();
            cudrv_params_push_u32(params, 1);
            CUDRV_CHECK(cudrv_function_launch(k, one, one, 0, NULL, params));
            CUDRV_CHECK(cuCtxSynchronize());
        }
        CUDRV_CHECK(cuModuleUnload(loaded));
        CUDRV_CHECK(cuModuleLoadData(&loaded, STORE_PTX("f32")));
        CUDRV_CHECK(cuModuleGetFunction(&k, loaded, "k"));
        begin();
        cudrv_params_push_f32(params, 1);
        refused += cudrv_function_launch(k, one, one, 0, NULL, params) != CUDA_SUCCESS;
        CUDRV_CHECK(cuCtxSynchronize());
        CUDRV_CHECK(cuModuleUnload(loaded));
    }
    EXPECT("a dead module's types refuse no launch", refused == 0);
}

/* The second argument moves from offset 8 to 4, and nothing else changes. */
static void stale_offsets(void)
{
    const char *texts[] = {
        PTX_HEADER ".visible .entry ignore(.param .u32 a, .param .align 8 .b8 b[8]) { ret; }",
        PTX_HEADER ".visible .entry ignore(.param .u32 a, .param .align 4 .b8 b[8]) { ret; }"};
    int wrong = 0;
    for (int i = 0; i < 50; i++) {
        CUmodule loaded;
        CUfunction function;
        void *buffer;
        size_t size = 0;
        CUDRV_CHECK(cuModuleLoadData(&loaded, texts[i % 2]));
        CUDRV_CHECK(cuModuleGetFunction(&function, loaded, "ignore"));
        cudrv_params_clear(params);
        cudrv_params_push_u32(params, 1);
        cudrv_params_push_u64(params, 2);
        CUDRV_CHECK(cudrv_params_pack(params, function, &buffer, &size));
        wrong += size != (i % 2 ? 12U : 16U);
        CUDRV_CHECK(cuModuleUnload(loaded));
    }
    EXPECT("a dead module's offsets lay out no buffer", wrong == 0);
}

static void many_large_modules(void)
{
    enum { LOADS = 10, PADDED = 32 << 20 };
    CUmodule large[LOADS];
    CUdeviceptr address;
    size_t size;
    char *cubin = read_file(cubin_for("api", device_sm()), &size),
         *padded = memcpy(calloc(PADDED, 1), cubin, size);
    const long before = heap_bytes();
    for (int i = 0; i < LOADS; i++)
        CUDRV_CHECK(cudrv_module_load_data(&large[i], padded, PADDED));
    if (in_setting("mock") && before > 0)
        EXPECT("a module's bytes are not kept", heap_bytes() - before < 1 << 20);
    expect_success("a live module keeps its names",
                   cudrv_module_get_global(module, "settings::gain", &address, &size));
    expect_success("and so does a large one",
                   cudrv_module_get_global(large[0], "settings::gain", &address, &size));
    begin();
    cudrv_params_push_i32(params, 1);
    EXPECT_ERROR("a live module keeps its types", launch("plain"), 1, "argument 2", "a float");
    for (int i = 0; i < LOADS; i++)
        CUDRV_CHECK(cudrv_module_unload(large[i]));
    free(padded);
    free(cubin);
}

static void one_byte_short(void)
{
    size_t size;
    char *cubin = read_file(cubin_for("api", device_sm()), &size);
    CUmodule loaded;
    expect_success("a cubin without its last byte loads", cudrv_module_load_data(&loaded, cubin, size - 1));
    CUDRV_CHECK(cudrv_module_unload(loaded));
    free(cubin);
}

static char reported[2000];

static void keep(CUresult code, const char *message, int exit_status, void *user)
{
    (void)code, (void)exit_status, (void)user;
    snprintf(reported, sizeof reported, "%s", message);
}

static CUresult recovers_then_fails(void)
{
    cudrv_params_clear(params);
    return launch("blur") ? cuMemFree(out + 1) : CUDA_SUCCESS;
}

static void another_calls_cause(void)
{
    cudrv_check_set_handler(keep, NULL);
    CUDRV_REPORT(recovers_then_fails());
    cudrv_check_set_handler(NULL, NULL);
    EXPECT("a check does not show the cause of an earlier call",
           strstr(reported, "(1)") && !strstr(reported, "blur"));
}

int main(void)
{
    set_up("kernels/api.fatbin");
    no_failed_calls();
    stale_types(0);
    stale_types(1);
    stale_offsets();
    many_large_modules();
    one_byte_short();
    another_calls_cause();
    return tear_down();
}
