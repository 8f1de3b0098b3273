/* Stands in for the SDK's shrUtils.h. It needs no CUDA header. */
#ifndef SHR_UTILS_H
#define SHR_UTILS_H

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#ifndef _WIN32
#include <sys/time.h>
#endif
#ifdef __cplusplus
extern "C++" {
#include <string> /* SDK 3 programs got it from here. */
}
#endif

#include "cudrv_common.h"
#include "cudrv_console.h"
#include "cudrv_defaults.h"
#include "cudrv_shr_functions.h"

CUDRV_FILE_DEFAULTS(shrBOOL, shr)
#ifndef __cplusplus
#define shrReadFilef(...) shrReadFilef(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrReadFiled(...) shrReadFiled(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrReadFilei(...) shrReadFilei(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrReadFileui(...) shrReadFileui(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrReadFileb(...) shrReadFileb(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrReadFileub(...) shrReadFileub(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrWriteFilef(...) shrWriteFilef(CUDRV_FIRST_5(__VA_ARGS__, false, 0))
#define shrWriteFiled(...) shrWriteFiled(CUDRV_FIRST_5(__VA_ARGS__, false, 0))
#define shrWriteFilei(...) shrWriteFilei(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrWriteFileui(...) shrWriteFileui(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrWriteFileb(...) shrWriteFileb(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#define shrWriteFileub(...) shrWriteFileub(CUDRV_FIRST_4(__VA_ARGS__, false, 0))
#endif

#define DEFAULTLOGFILE "SdkConsoleLog.txt"
#define MASTERLOGFILE "SdkMasterLog.csv"
#define HDASHLINE "-----------------------------------------------------------\n"
#define STDERROR "file %s, line %i\n\n", __FILE__, __LINE__

#ifndef CLAMP
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#endif
#define TOPCLAMP(value, high) MIN(value, high)

#define ARGCHECK(condition)                                                                                  \
    if ((condition) != shrTRUE)                                                                              \
    return shrFALSE

#define shrCheckErrorEX(value, expected, cleanup)                                                            \
    __shrCheckErrorEX(value, expected, cleanup, __FILE__, __LINE__)
#define shrCheckError(value, expected) shrCheckErrorEX(value, expected, NULL)
#define shrExitEX __shrExitEX
#define shrEXIT(argc, argv) shrExitEX(argc, argv, EXIT_SUCCESS)

#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER))
/* The form of SDK 3.0, which later became shrLogEx. */
extern "C++" template <class... Values>
inline int shrLog(int mode, double error, const char *format, Values... values)
{
    return shrLogEx(mode, (int)error, format, values...);
}
#endif

CUDRV_HELPER int ConvertSMVer2Cores(int major, int minor)
{
    return cutCoresPerSM(major, minor);
}

/* On a mismatch, logs it and calls `cleanup`; with no `cleanup`, ends the program. */
CUDRV_HELPER void __shrCheckErrorEX(int value, int expected, void (*cleanup)(int), const char *file, int line)
{
    if (value == expected)
        return;
    shrLogEx(LOGBOTH | ERRORMSG, value, "%s:%d: expected %d\n", file, line, expected);
    if (!cleanup) {
        shrLogEx(LOGBOTH | CLOSELOG, 0, "Exiting...\n");
        exit(EXIT_FAILURE);
    }
    cleanup(EXIT_FAILURE);
}

CUDRV_HELPER void __shrExitEX(int argc, const char **argv, int status)
{
    shrLogEx(LOGBOTH | CLOSELOG, 0, "%s Exiting...\n", argc > 0 ? argv[0] : "");
    if (shrCheckCmdLineFlag(argc, argv, "prompt"))
        cudrv_wait_for_enter();
    exit(status);
}

#endif
