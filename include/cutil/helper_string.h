/* Stands in for the CUDA samples' helper_string.h: options and file search. C++.
 * The program's own copy wins, wherever it is on the include path. The guards are the samples' too. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<helper_string.h>)
#include_next <helper_string.h>
#elif !defined(STRING_HELPER_H) && !defined(COMMON_HELPER_STRING_H_)
#define STRING_HELPER_H
#define COMMON_HELPER_STRING_H_

#include <stdio.h>

#include "cudrv_sdk_options.h"
#include "cudrv_sdk_search.h"

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif
#ifndef FOPEN
#define FOPEN(stream, name, mode) (stream = fopen(name, mode))
#endif
#ifndef FOPEN_FAIL
#define FOPEN_FAIL(result) ((result) == NULL)
#endif
#ifndef STRCPY
#define STRCPY(to, size, from) strcpy(to, from)
#endif
#ifndef SSCANF
#define SSCANF sscanf
#endif
#ifndef SPRINTF
#define SPRINTF sprintf
#endif

/* Where a word goes on after its leading delimiters; 0 if at most one character is left. */
CUDRV_HELPER int stringRemoveDelimiter(char delimiter, const char *word)
{
    size_t start = 0;
    while (word[start] && word[start] == delimiter)
        ++start;
    return start + 1 < strlen(word) ? (int)start : 0;
}

/* Where the extension begins, after its dot; 0 and NULL if there is none. */
CUDRV_HELPER int getFileExtension(char *name, char **extension)
{
    char *const dot = strrchr(name, '.');
    *extension = dot && dot != name ? dot + 1 : NULL;
    return *extension ? (int)(*extension - name) : 0;
}

/* Reads a whole number. An option that is absent leaves `*value` alone. */
template <class T> bool getCmdLineArgumentValue(int argc, const char **argv, const char *name, T *value)
{
    const char *const text = cudrv_option_value(argc, argv, name, true);
    if (text && *text)
        *value = (T)atoi(text);
    return text != NULL;
}

#endif
