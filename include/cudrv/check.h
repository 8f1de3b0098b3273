/* The check macros. Include <cudrv.h>, not this file. */
#ifndef CUDRV_CHECK_H
#define CUDRV_CHECK_H

#ifdef __cplusplus
extern "C" {
#endif

/* On Windows, define CUDRV_STATIC to link the static library. The CMake target does. */
#if defined(_WIN32) && !defined(CUDRV_STATIC)
#define CUDRV_IMPORTED_ __declspec(dllimport)
#else
#define CUDRV_IMPORTED_
#endif

/* Failures so far. A check reads it before its call, and so never shows an older call's cause. */
extern CUDRV_IMPORTED_ volatile unsigned cudrv_failure_count;

#ifdef __cplusplus
}
#endif

#ifdef __GNUC__
#define CUDRV_UNLIKELY_(condition) __builtin_expect((condition), 0)
#else
#define CUDRV_UNLIKELY_(condition) (condition)
#endif

#define CUDRV_CHECK_(call, text, exit_status)                                                                \
    do {                                                                                                     \
        const unsigned cudrv_since_ = cudrv_failure_count;                                                   \
        const CUresult cudrv_code_ = call;                                                                   \
        if (CUDRV_UNLIKELY_(cudrv_code_ != CUDA_SUCCESS))                                                    \
            cudrv_check_report(cudrv_code_, cudrv_since_, text, __FILE__, __LINE__, exit_status);            \
    } while (0)

/* Each evaluates a driver or cudrv call once. If it fails, the handler gets the file, line,
 * expression, name, cause and fix; the default handler prints them and then... */

/* ...exits with status 1; */
#define CUDRV_CHECK(...) CUDRV_CHECK_((__VA_ARGS__), #__VA_ARGS__, 1)

/* ...exits with `status`; */
#define CUDRV_CHECK_EXIT(call, status) CUDRV_CHECK_((call), #call, 0xff & (status))

/* ...lets the program go on. */
#define CUDRV_REPORT(...) CUDRV_CHECK_((__VA_ARGS__), #__VA_ARGS__, -1)

#endif
