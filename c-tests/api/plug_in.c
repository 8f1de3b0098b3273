/* A plug-in with the static library in it, for hosting.c. */
#include <cudrv.h>

int run(void)
{
    CUmodule module;
    return cudrv_module_load(&module, "absent.ptx");
}
