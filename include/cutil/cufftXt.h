/* The toolkit's cufftXt.h finds the cufft.h beside it, not ours. */
#pragma GCC system_header
#include_next <cufftXt.h>

#include "bridge/cufft.h"
