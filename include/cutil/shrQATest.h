/* Stands in for the SDK's shrQATest.h: the lines that begin and end a test. It needs no library. */
#ifndef SHR_QATEST_H
#define SHR_QATEST_H

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#ifndef _WIN32
#include <sys/time.h>
#include <unistd.h>
#endif

#include "cudrv_casecmp.h"
#include "cudrv_console.h"
#include "cudrv_support.h"

typedef enum eQAstatus { QA_FAILED = 0, QA_PASSED = 1, QA_WAIVED = 2 } eQAstatus;

#define shrQAStart __shrQAStart
#define shrQAFinish __shrQAFinish
#define shrQAFinish2 __shrQAFinish2

/* Where the file's name begins in a path. */
CUDRV_HELPER int findExeNameStart(const char *path)
{
    const char *slash = strrchr(path, '/');
#ifdef _WIN32
    const char *const backslash = strrchr(slash ? slash : path, '\\');
    slash = backslash ? backslash : slash;
#endif
    return slash ? (int)(slash - path) + 1 : 0;
}

static __inline bool cudrv_qa_has_flag(int argc, const char *const *argv, const char *name)
{
    int i;
    for (i = 1; i < argc; ++i)
        if (STRCASECMP(argv[i] + strspn(argv[i], "-"), name) == 0)
            return true;
    return false;
}

static __inline const char *cudrv_qa_program(int argc, const char *const *argv)
{
    return argc > 0 && argv ? argv[0] + findExeNameStart(argv[0]) : "";
}

/* The line that test harnesses look for. */
static __inline void cudrv_qa_harness_line(int argc, const char *const *argv, const char *word)
{
    int i;
    printf("&&&& %s %s", word, cudrv_qa_program(argc, argv));
    for (i = 1; i < argc; ++i)
        printf(" %s", argv[i]);
    putchar('\n');
}

/* Returns where the program's name begins in argv[0]. */
CUDRV_HELPER int __shrQAStart(int argc, char **argv)
{
    const char *const *words = (const char *const *)argv;
    if (cudrv_qa_has_flag(argc, words, "qatest"))
        cudrv_qa_harness_line(argc, words, "RUNNING");
    else
        printf("[%s] starting...\n", cudrv_qa_program(argc, words));
    fflush(stdout);
    return argc > 0 ? findExeNameStart(argv[0]) : 0;
}

CUDRV_HELPER void __shrQAFinish2(bool for_harness, int argc, const char **argv, int status)
{
    const char *word = status == QA_PASSED ? "PASSED" : status == QA_WAIVED ? "WAIVED" : "FAILED";
    if (for_harness || cudrv_qa_has_flag(argc, argv, "qatest"))
        cudrv_qa_harness_line(argc, argv, word);
    else
        printf("[%s] test results...\n%s\n", cudrv_qa_program(argc, argv), word);
    fflush(stdout);
    if (cudrv_qa_has_flag(argc, argv, "prompt"))
        cudrv_wait_for_enter();
}

CUDRV_HELPER void __shrQAFinish(int argc, const char **argv, int status)
{
    __shrQAFinish2(false, argc, argv, status);
}

CUDRV_HELPER void shrQAFinishExit2(bool for_harness, int argc, const char **argv, int status)
{
    __shrQAFinish2(for_harness, argc, argv, status);
    exit(status == QA_PASSED || status == QA_WAIVED ? EXIT_SUCCESS : EXIT_FAILURE);
}

CUDRV_HELPER void shrQAFinishExit(int argc, const char **argv, int status)
{
    shrQAFinishExit2(false, argc, argv, status);
}

#endif
