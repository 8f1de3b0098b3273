/* Stands in for the sdkHelper.h of SDK 4.1 and 4.2: cutil's functions under newer names. C++. */
#ifndef SDK_HELPER_H
#define SDK_HELPER_H

#include <algorithm>
#include <assert.h>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string.h>
#include <string>
#include <vector>

#include "cutil.h"
#include "cudrv_common.h"
#include "cudrv_sdk_options.h"
#include "cudrv_sdk_search.h"
#include "cudrv_sdk_timer.h"
#include "cudrv_sdk_files.h"

#endif
