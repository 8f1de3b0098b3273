/* Stands in where the toolkit has dropped this header: cuda_runtime.h declares what it held. */
#pragma GCC system_header
#if __has_include_next(<cuda_surface_types.h>)
#include_next <cuda_surface_types.h>
#else
#include <cuda_runtime.h>
#endif
