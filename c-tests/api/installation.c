/* Drivers that are absent, wrong or old. Each case loads its own, so this links none. */
#include "fixture.h"

#include <dlfcn.h>

/* A library that is loaded already answers to its SONAME. */
static void install(const char *path, const char *init_result)
{
    if (init_result)
        setenv("MOCK_INIT", init_result, 1);
    if (!dlopen(path, RTLD_NOW))
        report(path, 0, dlerror());
}

static void no_driver(void)
{
    CUDRV_SYMBOL_TYPE(cuInit) init;
    EXPECT_ERROR("no driver", cudrv_context_open(&context, 0), 303, "no NVIDIA driver", "libcuda.so.1",
                 "install");
    EXPECT_ERROR("a load with no driver", cudrv_module_load(&module, "kernels/api.ptx"), 303,
                 "no NVIDIA driver");
    EXPECT_ERROR("a symbol with no driver", CUDRV_SYMBOL_GET(cuInit, &init), 303, "no NVIDIA driver");
    EXPECT("a code from the future, with no driver", !strcmp(cudrv_error_name(998), "unrecognised CUresult"));
}

static void the_stub(void)
{
    install("stubs/libcuda.so", NULL);
    EXPECT_ERROR("the stub", cudrv_context_open(&context, 0), 34, "stub", "/stubs/libcuda.so",
                 "LD_LIBRARY_PATH");
}

static void mismatched(void)
{
    install("mock/libcuda.so.1", "803");
    EXPECT_ERROR("a mismatched driver", cudrv_context_open(&context, 0), 803, "kernel module",
                 "/mock/libcuda.so.1", "reboot");
}

static void no_device(void)
{
    install("mock/libcuda.so.1", "100");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    EXPECT_ERROR("no device", cudrv_context_open(&context, 0), 100, "no GPU", "CUDA_VISIBLE_DEVICES is \"\"",
                 "/mock/libcuda.so.1");
}

static void newer_than_us(void)
{
    install("mock/libcuda.so.1", "998");
    EXPECT_ERROR("a code newer than cudrv", cudrv_context_open(&context, 0), (CUresult)998,
                 "a failure not invented yet");
    EXPECT("has the driver's name", !strcmp(cudrv_error_name(998), "CUDA_ERROR_FROM_THE_FUTURE"));
}

static void cuda_11_8(void)
{
    void (*function)(void);
    CUDRV_SYMBOL_TYPE(cuMemAlloc) allocate;
    CUDRV_SYMBOL_TYPE(cuModuleLoadData) load;
    CUDRV_SYMBOL_TYPE(cuModuleGetFunction) get;
    CUfunction k;

    install("mock/old/libcuda.so.1", NULL);
    EXPECT_ERROR("a missing entry point", cudrv_symbol_get("cuFuncGetParamInfo", &function), 302,
                 "cuFuncGetParamInfo", "needs CUDA 12.4", "for CUDA 11.8", "/old/libcuda.so.1");
    EXPECT_ERROR("a name that never was", cudrv_symbol_get("cuNoSuchCall", &function), 302, "cuNoSuchCall");

    CUDRV_CHECK(cudrv_context_open(&context, 0));
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuMemAlloc, &allocate));
    CUDRV_CHECK(allocate(&out, 4));
    CUDRV_CHECK(cudrv_module_load(&module, cubin_for("api", 90)));
    CUDRV_CHECK(cudrv_params_new(&params));
    begin();
    expect_success("on 11.8, source names and launches work", launch("filters::sharpen"));
    EXPECT_ERROR("on 11.8, the file gives the signature", launch("five"), 1, "5 parameters", "1 argument");

    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuModuleLoadData, &load));
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuModuleGetFunction, &get));
    /* Plain calls put another module, and another kernel, at the same handles. */
    CUDRV_SYMBOL_TYPE(cuModuleUnload) unload;
    CUDRV_CHECK(CUDRV_SYMBOL_GET(cuModuleUnload, &unload));
    const char *first = PTX_HEADER ".visible .entry first(\n.param .u64 out\n)\n{\nret;\n}\n";
    CUDRV_CHECK(cudrv_module_load_data(&module, first, strlen(first)));
    CUDRV_CHECK(launch("first"));
    CUDRV_CHECK(unload(module));
    CUDRV_CHECK(load(&module, STORE_PTX("u32")));
    CUDRV_CHECK(get(&k, module, "k"));
    EXPECT("the old module's file is not named",
           cudrv_module_get_function(module, "blur", &k) && !strstr(cudrv_last_error_cause(), "in memory"));
    cudrv_params_push_f32(params, 1);
    expect_success("on 11.8, a kernel that we did not load is passed",
                   cudrv_function_launch(k, one, one, 0, NULL, params));
}

int main(void)
{
    in_child("no driver", no_driver);
    if (on_linux("the stub"))
        in_child("the stub", the_stub);
    in_child("a mismatched driver", mismatched);
    in_child("no device", no_device);
    in_child("a newer driver", newer_than_us);
    in_child("an older driver", cuda_11_8);
    return failures != 0;
}
