/* Stands in where the toolkit has dropped this header: cuda_runtime.h declares what it held. */
#pragma GCC system_header
#if __has_include_next(<texture_fetch_functions.h>)
#include_next <texture_fetch_functions.h>
#else
#include <cuda_runtime.h>
#endif
