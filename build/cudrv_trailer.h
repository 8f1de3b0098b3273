#include "cudrv/check.h"
#include "cudrv/symbol.h"
#if defined(__cplusplus) && __cplusplus >= 201103L
#include "cudrv/launch.hpp"
#endif
#ifdef CUDRV_CHECKED
#include "cudrv/checked.h"
#endif
