/* The toolkit's cub/cub.cuh, then what CUB has removed. */
#ifdef __has_include_next
#pragma GCC system_header
#include_next <cub/cub.cuh>
#else
#include <cccl/cub/cub.cuh>
#endif
#include "../bridge/cub.h"
