// A cutil program on the runtime API. It exits 0 if its headers and its runtime are of one toolkit.
#include <cutil_inline.h>

#ifdef __CUDACC__
static_assert(__CUDACC_VER_MAJOR__ == CUDART_VERSION / 1000, "the headers are another toolkit's");
#endif

int main()
{
    unsigned timer = 0;
    int version = 0;
    cutilCheckError(cutCreateTimer(&timer));
    cutilSafeCall(cudaRuntimeGetVersion(&version));
    return version != CUDART_VERSION;
}
