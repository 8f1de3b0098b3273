/* The toolkit's cufft.h, then what cuFFT has removed from it. */
#pragma GCC system_header
#if __has_include_next(<cufft.h>) || !defined(CUDRV_CUFFT_IF_INSTALLED)
#include_next <cufft.h>
#include "bridge/cufft.h"
#endif
