/* What cuda.h takes from <stdlib.h>, so that bindgen needs no C library for the target. */
#pragma once
typedef __SIZE_TYPE__ size_t;
