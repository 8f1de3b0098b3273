/* Libraries and links. */
#include "fixture.h"

#define CALLER PTX_HEADER ".extern .func _Z6helperv();\n.visible .entry k()\n{\ncall _Z6helperv;\nret;\n}\n"
#define HELPER PTX_HEADER ".visible .func _Z6helperv()\n{\nret;\n}\n"
#define TYPO PTX_HEADER ".visible .entry k()\n{\n.reg .u32 a;\naddd.u32 a, a, 1;\n}\n"
#define TEXT(name, text)                                                                                     \
    {                                                                                                        \
        name, text, sizeof text - 1                                                                          \
    }

#if CUDA_VERSION >= 12000
/* The driver may refuse at the load or at the look-up. */
static CUresult first_kernel(const char *path, const char *text)
{
    CUlibrary library;
    CUkernel found;
    CUresult code =
        path ? cudrv_library_load(&library, path) : cudrv_library_load_data(&library, text, strlen(text));
    if (!code) {
        code = cudrv_library_get_kernel(library, "k", &found);
        CUDRV_CHECK(cudrv_library_unload(library));
    }
    return code;
}

static void libraries(void)
{
    CUlibrary library;
    CUkernel found;
    CUdeviceptr address;
    size_t size = 0;
    EXPECT_ERROR("a missing library", first_kernel("absent.fatbin", NULL), 301, "absent.fatbin");
    EXPECT_ERROR("a library for other GPUs", first_kernel(cubin_for("api", other_sm()), NULL), 209,
                 "holds code for", "-arch=");
    EXPECT_ERROR("a library with a misspelling", first_kernel(NULL, TYPO), 218, "7 | addd.u32");
    EXPECT("the driver's misleading line is dropped", !strstr(cudrv_last_error_cause(), "No device code"));

    CUDRV_CHECK(cudrv_library_load(&library, "kernels/api.fatbin"));
    CUDRV_CHECK(cudrv_library_get_kernel(library, "filters::sharpen", &found));
    begin();
    EXPECT_RESULT("a kernel by its source name",
                  cudrv_function_launch((CUfunction)found, one, one, 0, NULL, params), 5);
    EXPECT_ERROR("an ambiguous kernel", cudrv_library_get_kernel(library, "scale", &found), 500,
                 "scale<float>", "scale<double>");
    EXPECT_ERROR("an absent kernel", cudrv_library_get_kernel(library, "blurr", &found), 500, "api.fatbin",
                 "blur(int*)");
    EXPECT("a global by its source name",
           !cudrv_library_get_global(library, "settings::gain", &address, &size) && size == 4);
    EXPECT_ERROR("an absent global", cudrv_library_get_global(library, "tabel", &address, &size), 500,
                 "table");
    CUDRV_CHECK(cudrv_library_unload(library));
}
#endif

/* The driver's code for a failed link depends on the kinds of input. */
static CUresult link_of(const cudrv_link_input *inputs, size_t count)
{
    CUmodule linked;
    return cudrv_module_link(&linked, inputs, count);
}

#define EXPECT_REFUSED(name, inputs, ...)                                                                    \
    do {                                                                                                     \
        const CUresult code = link_of(inputs, COUNT(inputs));                                                \
        EXPECT_ERROR(name, code, code ? code : CUDA_ERROR_UNKNOWN, __VA_ARGS__);                             \
    } while (0)

static void links(void)
{
    const cudrv_link_input whole[] = {TEXT("caller.ptx", CALLER), TEXT("helper.ptx", HELPER)};
    const cudrv_link_input lacking[] = {TEXT("caller.ptx", CALLER)};
    const cudrv_link_input twice[] = {TEXT("first.ptx", HELPER), TEXT("second.ptx", HELPER)};
    const cudrv_link_input misspelt[] = {TEXT("helper.ptx", HELPER), TEXT("typo.ptx", TYPO)};
    const cudrv_link_input absent[] = {{"absent.ptx", NULL, 0}};
    const cudrv_link_input linked_already[] = {{cubin_for("api", device_sm()), NULL, 0}};
    CUmodule linked;
    CUfunction k;

    CUDRV_CHECK(cudrv_module_link(&linked, whole, COUNT(whole)));
    CUDRV_CHECK(cudrv_module_get_function(linked, "k", &k));
    expect_success("a linked kernel runs", cudrv_function_launch_args(k, one, one, 0, NULL, NULL, 0));
    CUDRV_CHECK(cuCtxSynchronize());
    CUDRV_CHECK(cudrv_module_unload(linked));
    EXPECT_REFUSED("an undefined symbol", lacking, "helper() [_Z6helperv] is undefined", "caller.ptx");
    EXPECT("needs no reboot", !strstr(cudrv_last_error_fix(), "reboot"));
    EXPECT_REFUSED("a symbol defined twice", twice, "helper()", "defined twice", "first.ptx", "second.ptx");
    EXPECT_REFUSED("a misspelling in an input", misspelt, "typo.ptx", "7 | addd.u32");
    EXPECT_REFUSED("a missing input", absent, "absent.ptx", "does not exist");
    EXPECT_REFUSED("an input that is linked already", linked_already, "linked already", "-rdc=true");
    if (in_setting("mock")) {
        skip("an undefined symbol of a cubin", "the mock driver links PTX alone");
    } else {
        const cudrv_link_input cubin[] = {{cubin_for("unresolved", device_sm()), NULL, 0}};
        EXPECT_REFUSED("an undefined symbol of a cubin", cubin, "defined_elsewhere", "is undefined",
                       "unresolved.sm_");
    }
}

int main(void)
{
    set_up(NULL);
#if CUDA_VERSION >= 12000
    libraries();
#endif
    links();
    return tear_down();
}
