/* The toolkit's cufftw.h finds the cufft.h beside it, not ours. */
#pragma GCC system_header
#include_next <cufftw.h>

#include "bridge/cufft.h"
