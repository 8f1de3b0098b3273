/* Kernels and globals by name, and copies. */
#include "fixture.h"

static void kernels(void)
{
    CUfunction function;
    begin();
    EXPECT_RESULT("a plain name", launch("blur"), 1);
    EXPECT_RESULT("a symbol", launch("_Z4blurPi"), 1);
    EXPECT_RESULT("an overload", launch("fill(int *)"), 2);
    EXPECT_RESULT("a qualified name", launch("filters::sharpen"), 5);
    CUDRV_CHECK(cudrv_params_push_f32(params, 1));
    EXPECT_RESULT("a template instance", launch("scale<float>"), 4);
    EXPECT_ERROR("two instances", cudrv_module_get_function(module, "scale", &function), 500, "scale<float>",
                 "scale<double>");
    EXPECT_ERROR("a misspelt name", cudrv_module_get_function(module, "blurr", &function), 500, "blurr",
                 "blur(int*)", "api.");
}

static void globals(void)
{
    const int values[] = {10, 20, 30, 40, 50};
    const float gain = 3;
    int back[5] = {0};
    CUdeviceptr address, buffer = 0;
    size_t size;

    EXPECT_ERROR("a misspelt global", cudrv_module_get_global(module, "tabel", &address, &size), 500, "tabel",
                 "table");
    EXPECT_ERROR("too long a write", cudrv_global_write(module, "table", values, 20), 1, "table is 16 bytes",
                 "20 bytes");
    EXPECT_ERROR("too long a read", cudrv_global_read(module, "table", back, 20), 1, "table is 16 bytes",
                 "20 bytes");
    EXPECT_ERROR("data onto a pointer", cudrv_global_write(module, "cursor", values, 20), 1,
                 "cursor is 8 bytes", "20 bytes", "cudrv_global_attach");
    EXPECT_ERROR("a buffer for an array", cudrv_global_attach(module, "table", values, 16, &buffer), 1,
                 "16 bytes", "cudrv_global_write");

    EXPECT_ERROR("an empty buffer", cudrv_global_attach(module, "cursor", values, 0, &buffer), 1, "0 bytes");

    CUDRV_CHECK(cudrv_global_write(module, "table", values, 16));
    CUDRV_CHECK(cudrv_global_write(module, "settings::gain", &gain, sizeof gain));
    CUDRV_CHECK(cudrv_global_attach(module, "cursor", values, sizeof values, &buffer));
    CUDRV_CHECK(cudrv_global_read(module, "table", back, 8));
    EXPECT("part of a global is read back", back[0] == 10 && back[1] == 20 && back[2] == 0);
    begin();
    EXPECT_RESULT("a kernel sees all three globals", launch("sum_globals"), 40 + 20 + 3);
    CUDRV_CHECK(cuMemFree(buffer));
}

static void copies(void)
{
    static char host[1000];
    CUdeviceptr small, freed;
    CUDRV_CHECK(cuMemAlloc(&small, 100));
    CUDRV_CHECK(cuMemAlloc(&freed, 100));
    CUDRV_CHECK(cuMemFree(freed));

    EXPECT_ERROR("too much to the device", cudrv_memcpy_htod(out, host, 401), 1, "destination", "401 bytes",
                 "400 bytes");
    EXPECT_ERROR("too much from the device", cudrv_memcpy_dtoh(host, out + 100, 400), 1, "source",
                 "400 bytes", "300 lie after");
    EXPECT_ERROR("too small a source", cudrv_memcpy_dtod(out, small, 400), 1, "source", "400 bytes",
                 "100 bytes");
    EXPECT_ERROR("too small a destination", cudrv_memcpy_dtod(small, out, 400), 1, "destination",
                 "100 bytes");
    EXPECT_ERROR("swapped, upward", cudrv_memcpy_htod((CUdeviceptr)host, (void *)out, 4), 1, "swapped",
                 "host to device");
    EXPECT_ERROR("swapped, downward", cudrv_memcpy_dtoh((void *)out, (CUdeviceptr)host, 4), 1, "swapped",
                 "device to host");
    EXPECT_ERROR("host memory on both sides", cudrv_memcpy_dtoh(host, (CUdeviceptr)host, 4), 1, "source",
                 "host pointer");
    EXPECT_ERROR("a copy to freed memory", cudrv_memcpy_htod(freed, host, 4), 1, "destination", "freed");
    EXPECT_ERROR("a copy to NULL", cudrv_memcpy_htod(0, host, 4), 1, "destination", "NULL");
    expect_success("a copy of nothing from NULL", cudrv_memcpy_htod(out, NULL, 0));
    CUDRV_CHECK(cuMemFree(small));
}

int main(void)
{
    const char *files[] = {NULL, "kernels/api.ptx", "kernels/api.fatbin"};
    for (size_t i = 0; i < COUNT(files); i++) {
        set_up(files[i]);
        kernels();
        globals();
        if (i == 0)
            copies();
        tear_down();
    }
    return failures != 0;
}
