/* The POSIX calls that the tests and the mock driver use, for MinGW. harness.h includes it. */
#ifndef POSIX_ON_WINDOWS_H
#define POSIX_ON_WINDOWS_H

#include <direct.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Not <windows.h>, whose macros take such everyday names as `small`, `near` and `ERROR`. */
#ifdef __cplusplus
extern "C" {
#endif
struct HINSTANCE__;
__declspec(dllimport) struct HINSTANCE__ *LoadLibraryA(const char *name);
__declspec(dllimport) long long (*GetProcAddress(struct HINSTANCE__ *library, const char *name))();
__declspec(dllimport) int SetEnvironmentVariableA(const char *name, const char *value);
#ifdef __cplusplus
}
#endif

enum { RTLD_NOW };

/* The driver's name becomes the one that it has on Windows. */
static inline void *dlopen(const char *path, int flags)
{
    char name[260];
    (void)flags;
    snprintf(name, sizeof name - sizeof "nvcuda.dll", "%s", path);
    if (strstr(name, "libcuda.so"))
        strcpy(strstr(name, "libcuda.so"), "nvcuda.dll");
    return LoadLibraryA(name);
}

static inline void *dlsym(void *library, const char *name)
{
    return (void *)(size_t)GetProcAddress((struct HINSTANCE__ *)library, name);
}

/* To the C runtime an empty value means none, so the process's own environment is set as well. */
static inline int setenv(const char *name, const char *value, int overwrite)
{
    (void)overwrite;
    return _putenv_s(name, value) || !SetEnvironmentVariableA(name, value);
}

static inline int unsetenv(const char *name)
{
    return _putenv_s(name, "");
}

static inline char *mkdtemp(char *pattern)
{
    return _mktemp(pattern) && _mkdir(pattern) == 0 ? pattern : NULL;
}

#endif
