/* The option readers that SDK 4.1 added to cutil_inline.h and sdkHelper.h. C++, after cutil.h.
 * Not for programs to include. */
#ifndef CUDRV_SDK_OPTIONS_H
#define CUDRV_SDK_OPTIONS_H

#include "cudrv_devices.h"
#include "cudrv_support.h"

CUDRV_HELPER bool checkCmdLineFlag(int argc, const char **argv, const char *name)
{
    return cudrv_has_option(argc, argv, name);
}

/* An option that is absent reads as 0. */
CUDRV_HELPER int getCmdLineArgumentInt(int argc, const char **argv, const char *name)
{
    int value = 0;
    cutGetCmdLineArgumenti(argc, argv, name, &value);
    return value;
}

CUDRV_HELPER float getCmdLineArgumentFloat(int argc, const char **argv, const char *name)
{
    float value = 0;
    cutGetCmdLineArgumentf(argc, argv, name, &value);
    return value;
}

CUDRV_HELPER bool getCmdLineArgumentString(int argc, const char **argv, const char *name, char **value)
{
    return cutGetCmdLineArgumentstr(argc, argv, name, value) == CUTTrue;
}

#endif
