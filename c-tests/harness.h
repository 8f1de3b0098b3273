/* The harness of every test in C, C++ or CUDA. Each check prints one PASS, FAIL or SKIP line.
 * Include it first: it asks for POSIX. */
#ifndef HARNESS_H
#define HARNESS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include "support/posix_on_windows.h"
#else
#include <dlfcn.h>
#include <sys/wait.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

static int failures;
/* A test that redirects stdout points this at the original. */
static FILE *verdicts;

static inline void print_verdict(const char *verdict, const char *name, const char *why)
{
    FILE *const stream = verdicts ? verdicts : stdout;
#ifdef _WIN32
    if (getenv("CUDRV_TEST_CHILD"))
        return;
#endif
    fprintf(stream, "%s %s%s%s\n", verdict, name, why ? ": " : "", why ? why : "");
    fflush(stream);
}

static inline int report(const char *name, int passed, const char *why)
{
    failures += !passed;
    print_verdict(passed ? "PASS" : "FAIL", name, passed ? NULL : why);
    return passed;
}

static inline void skip(const char *name, const char *why)
{
    print_verdict("SKIP", name, why);
}

static inline int in_setting(const char *name)
{
    const char *setting = getenv("CUDRV_SETTING");
    return setting && !strcmp(setting, name);
}

#define AS_TEXT(number) #number
#define AT_LINE(number) "line " AS_TEXT(number) ": "
#define EXPECT(name, ...) report(name, !!(__VA_ARGS__), AT_LINE(__LINE__) #__VA_ARGS__)

/* A check of what only a GPU can show, such as a kernel's result. */
#define EXPECT_ON_GPU(name, condition)                                                                       \
    (in_setting("mock") ? skip(name, "the mock driver runs no kernel") : (void)EXPECT(name, condition))

/* Gives whether a check that needs Linux can run, and reports it as skipped if not. */
static inline int on_linux(const char *name)
{
#ifdef _WIN32
    skip(name, "it needs Linux");
    return 0;
#else
    (void)name;
    return 1;
#endif
}

/* Runs `body` in a process of its own, for what a process does not recover from. */
#ifdef _WIN32
/* With no fork, the child runs the program again, in silence until it comes to this call. */
static inline void in_child(const char *name, void (*body)(void))
{
    const char *wanted = getenv("CUDRV_TEST_CHILD");
    fflush(stdout);
    if (!wanted) {
        setenv("CUDRV_TEST_CHILD", name, 1);
        const intptr_t status = _spawnl(_P_WAIT, __argv[0], "child", NULL);
        unsetenv("CUDRV_TEST_CHILD");
        if (status != 0)
            report(name, 0, "its process did not end well");
    } else if (!strcmp(wanted, name)) {
        unsetenv("CUDRV_TEST_CHILD");
        failures = 0;
        body();
        _exit(failures != 0);
    }
}
#else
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
#endif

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

#endif
