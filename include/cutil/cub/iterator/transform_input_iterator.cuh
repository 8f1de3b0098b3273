/* Stands in where the toolkit has dropped this header: bridge/cub.h declares what it held. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "../../cudrv_support.h"
#if CUDRV_HAS_NEXT("cub/iterator/transform_input_iterator.cuh")
#include_next <cub/iterator/transform_input_iterator.cuh>
#else
#include <cub/cub.cuh>
#endif
