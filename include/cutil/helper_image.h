/* Stands in for the CUDA samples' helper_image.h: files, images and comparisons. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_image.h>)
#include_next <helper_image.h>
#elif !defined(HELPER_IMAGE_H) && !defined(COMMON_HELPER_IMAGE_H_)
#define HELPER_IMAGE_H
#define COMMON_HELPER_IMAGE_H_

#include <algorithm>
#include <assert.h>
#include <helper_string.h>
#include <iostream>
#include <stdexcept>
#include <stdint.h>

#include "cudrv_common.h"
#include "cudrv_sdk_files.h"

#endif
