/* The two variadic exports, which stable Rust cannot define. They only format. */

#ifndef _WIN32
#define _POSIX_C_SOURCE 200809L
#include <langinfo.h>
#include <pthread.h>
#endif

#include <locale.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cudrv_shr_functions.h"

/* In shr/log.rs. It reports a NULL text as a format that failed. */
int cudrv_cutil_log_sink(int mode, int error_number, const char *text, size_t length);

/* vsnprintf, with a decimal point in every locale. */
#ifdef _WIN32
static int format_portably(char *text, size_t size, const char *format, va_list arguments)
{
    /* msvcrt.dll has no locale for each thread, and there the program's own stays in force. */
    const int scope =
        *localeconv()->decimal_point == '.' ? -1 : _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    char *const own = scope == -1 ? NULL : _strdup(setlocale(LC_NUMERIC, NULL));
    if (own) {
        setlocale(LC_NUMERIC, "C");
    }
    const int length = vsnprintf(text, size, format, arguments);
    if (own) {
        setlocale(LC_NUMERIC, own);
        free(own);
    }
    if (scope != -1) {
        _configthreadlocale(scope);
    }
    return length;
}
#else
static int format_portably(char *text, size_t size, const char *format, va_list arguments)
{
    if (*nl_langinfo(RADIXCHAR) == '.') {
        return vsnprintf(text, size, format, arguments);
    }
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t own = uselocale(plain);
    const int length = vsnprintf(text, size, format, arguments);
    uselocale(own);
    if (plain) {
        freelocale(plain);
    }
    return length;
}
#endif

static int format_and_log(int mode, int error_number, const char *format, va_list arguments)
{
    char line[512];
    va_list again;
    va_copy(again, arguments);
    const int length = format ? format_portably(line, sizeof line, format, arguments) : -1;
    const char *text = length < 0 ? NULL : line;
    char *long_line = NULL;
    if (length >= (int)sizeof line) {
        const size_t size = (size_t)length + 1;
        long_line = malloc(size);
        text = long_line && format_portably(long_line, size, format, again) == length ? long_line : NULL;
    }
    va_end(again);

    const int result = cudrv_cutil_log_sink(mode, error_number, text, (size_t)length);
    free(long_line);
#ifndef _WIN32
    /* The sink holds off cutDestroyThread, which a thread that only logs must still obey. */
    pthread_testcancel();
#endif
    return result;
}

int shrLogEx(int mode, int error_number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int result = format_and_log(mode, error_number, format, arguments);
    va_end(arguments);
    return result;
}

int shrLog(const char *format, ...)
{
    int mode = LOGBOTH;
    int error_number = 0;
    va_list arguments;
    va_start(arguments, format);
    /* A program with SDK 3.0's header calls shrLog(int mode, double, format, ...). No string has such an
     * address, and the ABIs of x86-64 and AArch64 pass those arguments where va_arg looks. */
    if (format && (uintptr_t)format < (uintptr_t)CLOSELOG * 2) {
        mode = (int)(uintptr_t)format;
        error_number = (int)va_arg(arguments, double);
        format = va_arg(arguments, const char *);
    }
    const int result = format_and_log(mode, error_number, format, arguments);
    va_end(arguments);
    return result;
}
