/* The two variadic exports, which stable Rust cannot define. They only format. */

#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "cudrv_shr_functions.h"

/* In common/log.rs. A NULL text says that there is nothing to log, and is reported there. */
int cudrv_cutil_log_sink(int mode, int error_number, const char *text, size_t length);

static int format_and_log(int mode, int error_number, const char *format, va_list arguments) {
    char line[512];
    va_list again;
    va_copy(again, arguments);
    const int length = format ? vsnprintf(line, sizeof line, format, arguments) : -1;
    const char *text = length < 0 ? NULL : line;
    char *long_line = NULL;
    if (length >= (int)sizeof line) {
        long_line = malloc((size_t)length + 1);
        text = long_line && vsnprintf(long_line, (size_t)length + 1, format, again) == length ? long_line : NULL;
    }
    va_end(again);

    const int result = cudrv_cutil_log_sink(mode, error_number, text, (size_t)length);
    free(long_line);
    /* The sink holds off cutDestroyThread, which a thread that only logs must still obey. */
    pthread_testcancel();
    return result;
}

int shrLogEx(int mode, int error_number, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int result = format_and_log(mode, error_number, format, arguments);
    va_end(arguments);
    return result;
}

int shrLog(const char *format, ...) {
    int mode = LOGBOTH;
    int error_number = 0;
    va_list arguments;
    va_start(arguments, format);
    /* A program with SDK 3.0's header calls shrLog(int mode, double, format, ...). No string has such an
     * address, and the ABIs of x86-64 and AArch64 Linux pass those arguments where va_arg looks. */
    if (format && (uintptr_t)format < (uintptr_t)CLOSELOG * 2) {
        mode = (int)(uintptr_t)format;
        error_number = (int)va_arg(arguments, double);
        format = va_arg(arguments, const char *);
    }
    const int result = format_and_log(mode, error_number, format, arguments);
    va_end(arguments);
    return result;
}
