/* The toolkit's thrust/functional.h, then what Thrust has removed. */
#ifdef __has_include_next
#pragma GCC system_header
#include_next <thrust/functional.h>
#else
#include <cccl/thrust/functional.h>
#endif
#include "../bridge/thrust.h"
