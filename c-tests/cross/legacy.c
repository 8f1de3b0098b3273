/* The plain cutil headers and both libraries, from a compiler that has no GNU extension. */
#include <cudrv.h>
#include <cutil.h>
#include <multithreading.h>
#include <shrUtils.h>

#if defined(_MSC_VER) && defined(CUDRV_SHIM_CUDA_H)
#error "cutil's cuda.h came first, and MSVC has no #include_next"
#endif

static CUT_THREADPROC work(void *result)
{
    *(int *)result = cudrv_params_new(NULL) == CUDA_ERROR_INVALID_VALUE;
    CUT_THREADEND;
}

int main(void)
{
    const char *arguments[] = {"legacy", "--size=5"};
    int size = 0, refused = 0;
    CUDRV_SYMBOL_TYPE(cuInit) init = NULL;
    if (CUDRV_SYMBOL_GET(cuInit, &init) != CUDA_ERROR_SHARED_OBJECT_INIT_FAILED)
        return 2;
    CUT_SAFE_CALL(cutGetCmdLineArgumenti(2, arguments, "size", &size));
    cutEndThread(cutStartThread((CUT_THREADROUTINE)work, &refused));
    return !refused || shrRoundUp(4, size) != 8 || shrLogEx(LOGCONSOLE, 0, "size %d\n", size) != 0;
}
