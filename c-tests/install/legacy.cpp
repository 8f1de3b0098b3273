// A cutil program that needs both libraries and no GPU.
#include <cutil_inline.h>
#include <shrUtils.h>

#ifdef WITH_NEIGHBOUR
extern "C" int neighbour_catches_its_panic();
#endif

int main()
{
    const char *arguments[] = {"legacy", "--size=5"};
    int size = 0;
    cutilCheckError(cutGetCmdLineArgumenti(2, arguments, "size", &size));
    cutilDrvSafeCallNoSync(CUDA_SUCCESS);
    cutilCondition(shrRoundUp(4, size) == 8);
    cutilCondition(strcmp(cudrv_error_name(2), "CUDA_ERROR_OUT_OF_MEMORY") == 0);
    cutilCondition(shrLogEx(LOGCONSOLE, 0, "size %d\n", size) == 0);
#ifdef WITH_NEIGHBOUR
    cutilCondition(neighbour_catches_its_panic());
#endif
    return 0;
}
