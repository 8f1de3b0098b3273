/* What the examples and the API tests share. Each check prints one PASS, FAIL or SKIP line.
 * Include it first: it asks for POSIX. */
#ifndef HARNESS_H
#define HARNESS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
/* The old launch calls are under test. */
#define CUDA_ENABLE_DEPRECATED

#include <cudrv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static int failures;

static inline int report(const char *name, int passed, const char *why)
{
    failures += !passed;
    printf(passed ? "PASS %s\n" : "FAIL %s: %s\n", name, why);
    fflush(stdout);
    return passed;
}

static inline void skip(const char *name, const char *why)
{
    printf("SKIP %s: %s\n", name, why);
    fflush(stdout);
}

static inline int in_setting(const char *name)
{
    const char *setting = getenv("CUDRV_SETTING");
    return setting && !strcmp(setting, name);
}

#define EXPECT(name, condition) report(name, !!(condition), #condition)

/* A check of what only a GPU can show, such as a kernel's result. */
#define EXPECT_ON_GPU(name, condition)                                                                       \
    (in_setting("stand-in") ? skip(name, "the stand-in driver runs no kernel")                               \
                            : (void)EXPECT(name, condition))

/* `half` needs a driver. With WITHOUT_DRIVER it is left out of the link, so the program starts anywhere. */
#ifdef WITHOUT_DRIVER
#define WITH_GPU(half) ((void)(half), skip(#half, "it needs a GPU"))
#else
#define WITH_GPU(half) half()
#endif

static inline int refused(const char *name, const char *call, CUresult got, CUresult expected,
                          const char *const *facts)
{
    const char *cause = cudrv_last_error_cause(), *fix = cudrv_last_error_fix();
    const char *missing =
        got == expected && cudrv_last_error_code() == got ? NULL : cudrv_error_name(expected);
    for (; *facts && !missing; facts++)
        missing = strstr(cause, *facts) || strstr(fix, *facts) ? NULL : *facts;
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

/* Runs `body` in a process of its own, for what a process does not recover from. */
static inline void in_child(const char *name, void (*body)(void))
{
    int status = 1;
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        failures = 0;
        body();
        _exit(failures != 0);
    }
    waitpid(child, &status, 0);
    if (status != 0)
        report(name, 0, "its process did not end well");
}

/* A whole file and a NUL, from malloc. */
static inline char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) {
        perror(path);
        exit(1);
    }
    char *bytes = (char *)calloc((size_t)ftell(file) + 1, 1);
    *size = (size_t)ftell(file);
    rewind(file);
    *size = fread(bytes, 1, *size, file);
    fclose(file);
    return bytes;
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
