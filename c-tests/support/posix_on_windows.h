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
__declspec(dllimport) int FreeLibrary(struct HINSTANCE__ *library);
__declspec(dllimport) void *GetProcessHeap(void);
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

static inline int dlclose(void *library)
{
    return !FreeLibrary((struct HINSTANCE__ *)library);
}

static inline const char *dlerror(void)
{
    return "LoadLibrary failed";
}

struct mallinfo2 {
    size_t uordblks, hblkhd;
};

/* What is in use of the process's heap, from which Rust allocates. */
static inline struct mallinfo2 mallinfo2(void)
{
    enum { BUSY = 4 };
    struct {
        void *data;
        unsigned size;
        unsigned short overhead, flags;
        void *rest[3];
    } entry = {NULL, 0, 0, 0, {NULL}};
    struct mallinfo2 heap = {0, 0};
    int (*walk)(void *, void *);
    *(void **)&walk = dlsym(dlopen("kernel32.dll", RTLD_NOW), "HeapWalk");
    while (walk(GetProcessHeap(), &entry))
        heap.uordblks += entry.flags & BUSY ? entry.size : 0;
    return heap;
}

/* Gives a text one kind of slash and one name for the driver, in place, so that texts can be compared. */
static inline char *normalised(char *text)
{
    for (char *at = text; (at = strchr(at, '\\'));)
        *at = '/';
    for (char *at = text; (at = strstr(at, "libcuda.so.1"));) {
        memcpy(at, "nvcuda.dll", 10);
        memmove(at + 10, at + 12, strlen(at + 12) + 1);
    }
    return text;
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

#define mkdir(name, mode) _mkdir(name)

static inline char *mkdtemp(char *pattern)
{
    return _mktemp(pattern) && _mkdir(pattern) == 0 ? pattern : NULL;
}

#endif
