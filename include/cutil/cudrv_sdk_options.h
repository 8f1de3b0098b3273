/* The option readers of helper_string.h, which SDK 4.1 had in cutil_inline.h and sdkHelper.h. C++.
 * Not for programs to include. */
#ifndef CUDRV_SDK_OPTIONS_H
#define CUDRV_SDK_OPTIONS_H

#include <stdlib.h>
#include <string.h>

#include "cudrv_casecmp.h"
#include "cudrv_support.h"

/* The value in the last word that names the option, in any case: "" for a bare flag, NULL if none does.
 * Callers may end the name with `=`. With `joined`, a number may follow it directly, as in -n5. */
inline const char *cudrv_option_value(int argc, const char *const *argv, const char *name, bool joined)
{
    const size_t length = strcspn(name, "=");
    for (int i = argc - 1; i > 0; --i) {
        const char *const word = argv[i] + strspn(argv[i], "-");
        if (STRNCASECMP(word, name, length) != 0)
            continue;
        const char *const rest = word + length;
        if (*rest == '=')
            return rest + 1;
        if (!*rest || (joined && !rest[strspn(rest, "0123456789.+-")]))
            return rest;
    }
    return NULL;
}

CUDRV_HELPER bool checkCmdLineFlag(int argc, const char **argv, const char *name)
{
    return cudrv_option_value(argc, argv, name, false) != NULL;
}

/* An option that is absent reads as 0. */
CUDRV_HELPER int getCmdLineArgumentInt(int argc, const char **argv, const char *name)
{
    const char *const text = cudrv_option_value(argc, argv, name, true);
    return text ? atoi(text) : 0;
}

CUDRV_HELPER float getCmdLineArgumentFloat(int argc, const char **argv, const char *name)
{
    const char *const text = cudrv_option_value(argc, argv, name, true);
    return text ? (float)atof(text) : 0;
}

/* From malloc. */
inline char *cudrv_copy_text(const char *text)
{
    char *const copy = (char *)malloc(strlen(text) + 1);
    return copy ? (char *)memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* Gives a copy, which the program may free; or NULL. */
CUDRV_HELPER bool getCmdLineArgumentString(int argc, const char **argv, const char *name, char **value)
{
    const char *const text = cudrv_option_value(argc, argv, name, false);
    *value = text ? cudrv_copy_text(text) : NULL;
    return *value != NULL;
}

#endif
