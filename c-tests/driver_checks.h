/* Checks for the programs that call libcudrv. Include it first, as for harness.h. */
#ifndef DRIVER_CHECKS_H
#define DRIVER_CHECKS_H

#include "harness.h"

/* The old launch calls are under test. */
#define CUDA_ENABLE_DEPRECATED
#include <cudrv.h>

/* `half` needs a driver. With WITHOUT_DRIVER it is left out of the link, so the program starts anywhere. */
#ifdef WITHOUT_DRIVER
#define WITH_GPU(half) ((void)(half), skip(#half, "it needs a GPU"))
#else
#define WITH_GPU(half) half()
#endif

static inline int says(const char *text, const char *fact)
{
#ifdef _WIN32
    char *plain_text = normalised(strdup(text)), *plain_fact = normalised(strdup(fact));
    const int found = strstr(plain_text, plain_fact) != NULL;
    free(plain_text);
    free(plain_fact);
    return found;
#else
    return strstr(text, fact) != NULL;
#endif
}

static inline int refused(const char *name, const char *call, CUresult got, CUresult expected,
                          const char *const *facts)
{
    const char *cause = cudrv_last_error_cause(), *fix = cudrv_last_error_fix();
    const char *missing =
        got == expected && cudrv_last_error_code() == got ? NULL : cudrv_error_name(expected);
    for (; *facts && !missing; facts++)
        missing = says(cause, *facts) || says(fix, *facts) ? NULL : *facts;
    report(name, !missing, "the error is not as expected");
#ifndef SHOW_DIAGNOSES
    if (!missing)
        return 1;
#endif
    printf("    %s: %s (%d)\n      cause: ", call, cudrv_error_name(got), got);
    for (; *cause; cause++)
        printf(*cause == '\n' ? "%c             " : "%c", *cause);
    printf("\n      fix:   %s\n", fix);
    if (missing)
        printf("      lacks: %s\n", missing);
    fflush(stdout);
    return !missing;
}

/* `call` fails with `code`, and its cause or its fix holds each of the strings that follow. */
#define EXPECT_ERROR(name, call, code, ...)                                                                  \
    do {                                                                                                     \
        const char *const facts[] = {__VA_ARGS__, NULL};                                                     \
        refused(name, #call, call, code, facts);                                                             \
    } while (0)

static inline void expect_success(const char *name, CUresult code)
{
    report(name, code == CUDA_SUCCESS,
           code == cudrv_last_error_code() ? cudrv_last_error_cause() : cudrv_error_name(code));
}

static inline int device_attribute(CUdevice_attribute attribute)
{
    int value = 0;
    CUDRV_CHECK(cuDeviceGetAttribute(&value, attribute, 0));
    return value;
}

static inline int device_sm(void)
{
    return device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
           device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/* The path of `stem` built for an architecture, valid until the next call. */
static inline const char *cubin_for(const char *stem, int sm)
{
    static __thread char path[100];
    snprintf(path, sizeof path, "kernels/cubins/%s.sm_%d.cubin", stem, sm == 75 ? sm : sm / 10 * 10);
    return path;
}

/* An architecture whose cubins device 0 cannot run. */
static inline int other_sm(void)
{
    return device_sm() / 10 == 8 ? 90 : 80;
}

#endif
