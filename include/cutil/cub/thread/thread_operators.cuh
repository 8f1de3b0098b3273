/* The toolkit's cub/thread/thread_operators.cuh, then what CUB has removed. */
#ifdef __has_include_next
#pragma GCC system_header
#include_next <cub/thread/thread_operators.cuh>
#else
#include <cccl/cub/thread/thread_operators.cuh>
#endif
#include "../../bridge/cub_operators.h"
