/* No false refusals: kernels of random signatures get their arguments, byte for byte, in every way
 * that we launch. kernels/echo.py makes them. */
#include "fixture.h"

enum { MOST_ARGS = 16, ROOM = 8192 };
enum way { ARRAY, LIST, BUFFER, GRID, WAYS };

static CUdeviceptr echoed;

static CUresult launch_in(enum way way, CUfunction function, const cudrv_arg *args, size_t count)
{
    size_t size = 0;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, NULL, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    CUresult code;
    switch (way) {
    case ARRAY:
        return cudrv_function_launch_args(function, one, one, 0, NULL, args, count);
    case LIST:
        return cudrv_function_launch(function, one, one, 0, NULL, params);
    case BUFFER:
        code = cudrv_params_pack(params, function, &extra[1], &size);
        return code ? code : cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra);
    default:
        CUDRV_CHECK(cuFuncSetBlockShape(function, 1, 1, 1));
        code = cudrv_params_apply(params, function);
        return code ? code : cuLaunchGrid(function, 1, 1);
    }
}

/* Counts the launches of one kernel that were refused, and those that echoed other bytes. */
static void try_kernel(int index, const unsigned *layout, int *refusals, int *garbled)
{
    static unsigned char sent[ROOM], back[ROOM];
    cudrv_arg args[MOST_ARGS] = {{&echoed, sizeof echoed, CUDRV_TYPE_POINTER}};
    const unsigned count = *layout++;
    char name[32];
    snprintf(name, sizeof name, "echo_%d", index);
    CUfunction function = kernel(name);

    for (int way = 0; way < WAYS; way++) {
        size_t total = 0;
        cudrv_params_clear(params);
        cudrv_params_push_pointer(params, echoed);
        for (unsigned i = 0; i < count; i++) {
            const unsigned size = layout[3 * i], alignment = layout[3 * i + 1], kind = layout[3 * i + 2];
            for (unsigned at = 0; at < size; at++)
                sent[total + at] = (unsigned char)rand();
            args[i + 1] = (cudrv_arg){sent + total, size, (int)kind};
            CUDRV_CHECK(cudrv_params_push_bytes(params, sent + total, size, alignment));
            total += size;
        }
        if (launch_in((enum way)way, function, args, count + 1)) {
            printf("    %s, way %d: %s\n", name, way, cudrv_last_error_cause());
            ++*refusals;
        }
        CUDRV_CHECK(cudrv_memcpy_dtoh(back, echoed, total));
        *garbled += memcmp(sent, back, total) != 0;
    }
}

static void try_file(const char *path)
{
    static unsigned layouts[10000];
    CUdeviceptr address;
    size_t size;
    int kernels = 0, refusals = 0, garbled = 0;

    set_up(path);
    CUDRV_CHECK(cuMemAlloc(&echoed, ROOM));
    CUDRV_CHECK(cudrv_module_get_global(module, "layouts", &address, &size));
    CUDRV_CHECK(cudrv_global_read(module, "layouts", layouts, size));
    for (const unsigned *layout = layouts; layout < layouts + size / sizeof *layouts;
         layout += 1 + 3 * *layout)
        try_kernel(kernels++, layout, &refusals, &garbled);
    printf("    %s: %d kernels, %d ways each\n", path, kernels, WAYS);
    EXPECT("no launch is refused", kernels == 300 && refusals == 0);
    EXPECT("every argument comes back byte for byte", garbled == 0);
    CUDRV_CHECK(cuMemFree(echoed));
    tear_down();
}

int main(void)
{
    srand(1);
    try_file("kernels/echo.fatbin");
    try_file("kernels/echo.ptx");
    return failures != 0;
}
