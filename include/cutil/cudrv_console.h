/* How these headers report a failure and wait for a key. Not for programs to include. */
#ifndef CUDRV_CONSOLE_H
#define CUDRV_CONSOLE_H

#include <stdio.h>
#include <stdlib.h>

#include "cudrv_runtime_words.h"

/* The upper-case macros of cutil.h end a program with 1, the cutil* ones with 255. */
#define CUDRV_EXIT_MACRO 1
#define CUDRV_EXIT_INLINE 255
#define CUDRV_CARRY_ON (-1)

#ifdef _WIN32
#include <io.h>
#define cudrv_isatty _isatty
#else
/* By another name, because <unistd.h> would take `pause`, `link` and `sync` from the program. */
extern int cudrv_isatty(int descriptor) __asm__("isatty");
#endif

static __inline void cudrv_complain(int exit_status, const char *file, int line, const char *what,
                                    const char *why, int code)
{
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s: %s (%d)\n", file, line, what, why, code);
    if (exit_status != CUDRV_CARRY_ON)
        exit(exit_status);
}

/* The same for a cudaError_t, with its cause and its fix. */
static __inline void cudrv_complain_of_runtime(int exit_status, const char *file, int line, const char *what,
                                               const char *why, int code)
{
    cudrv_complain(CUDRV_CARRY_ON, file, line, what, why, code);
    fputs(cudrv_runtime_words(code), stderr);
    if (exit_status != CUDRV_CARRY_ON)
        exit(exit_status);
}

/* A script or a batch job has nobody to press the key. */
static __inline void cudrv_wait_for_enter(void)
{
    if (!cudrv_isatty(0))
        return;
    puts("\nPress ENTER to exit...");
    fflush(stdout);
    getchar();
}

#endif
