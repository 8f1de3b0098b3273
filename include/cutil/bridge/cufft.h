/* What cuFFT has removed. Follows cufft.h, and is empty without it. */
#if defined(CUFFT_VERSION) && !defined(CUDRV_BRIDGE_CUFFT_H)
#define CUDRV_BRIDGE_CUFFT_H

#include "../cudrv_support.h"

/* Nothing returns these any more; programs list them in a switch. */
#if CUFFT_VERSION >= 12000
#define CUFFT_INCOMPLETE_PARAMETER_LIST ((cufftResult)0xA)
#define CUFFT_PARSE_ERROR ((cufftResult)0xC)
#define CUFFT_LICENSE_ERROR ((cufftResult)0xF)
#endif

/* cuFFT dropped this call with every layout but FFTW's padding, which is mode 1. */
CUDRV_HELPER cufftResult cufftSetCompatibilityMode(cufftHandle plan, int mode)
{
    (void)plan;
    return mode == 1 ? CUFFT_SUCCESS : CUFFT_NOT_SUPPORTED;
}

#endif
