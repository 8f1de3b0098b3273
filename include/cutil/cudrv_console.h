/* How these headers report a failure and wait for a key. Not for programs to include. */
#ifndef CUDRV_CONSOLE_H
#define CUDRV_CONSOLE_H

#include <stdio.h>
#include <stdlib.h>

/* The upper-case macros of cutil.h end a program with 1, the cutil* ones with 255. */
#define CUDRV_EXIT_MACRO 1
#define CUDRV_EXIT_INLINE 255
#define CUDRV_CARRY_ON (-1)

#ifdef __cplusplus
extern "C" {
#endif

/* By another name, because <unistd.h> would take `pause`, `link` and `sync` from the program. */
int cudrv_isatty(int descriptor) __asm__("isatty");

#ifdef __cplusplus
}
#endif

static __inline__ void cudrv_complain(int exit_status, const char *file, int line, const char *what,
                                      const char *why, int code)
{
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s: %s (%d)\n", file, line, what, why, code);
    if (exit_status != CUDRV_CARRY_ON)
        exit(exit_status);
}

/* A script or a batch job has nobody to press the key. */
static __inline__ void cudrv_wait_for_enter(void)
{
    if (!cudrv_isatty(0))
        return;
    puts("\nPress ENTER to exit...");
    fflush(stdout);
    getchar();
}

#endif
