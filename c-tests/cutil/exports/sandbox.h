/* Runs a program in a new directory of its own, with its output going to files there. */

#ifndef SANDBOX_H
#define SANDBOX_H

#include "../../harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include "cudrv_cutil_functions.h"
#include "cudrv_shr_functions.h"

#ifdef _WIN32
#define TEMPORARY ""
#define NOWHERE "NUL"
#else
#define TEMPORARY "/tmp/"
#define NOWHERE "/dev/null"
#endif

static char sandbox[512] = TEMPORARY "cudrv-cutil-XXXXXX";

#define PUT(name, literal) put(name, literal, sizeof(literal) - 1)

static inline void put(const char *name, const char *content, size_t size)
{
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(content, 1, size, file) != size || fclose(file)) {
        abort();
    }
}

/* The start of a file, until the next call. */
static inline const char *content(const char *name)
{
    static char text[4096];
    FILE *file = fopen(name, "rb");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file) {
        fclose(file);
    }
    return text;
}

static inline int holds(const char *name, const char *text)
{
    return strcmp(content(name), text) == 0;
}

static inline int complained(const char *text)
{
    fflush(stderr);
    return strstr(content("stderr"), text) != NULL;
}

/* Runs a test with stdout and stderr going to new files of those names. */
static inline void run(void (*test)(void))
{
    if (!freopen("stdout", "wb", stdout) || !freopen("stderr", "wb", stderr)) {
        abort();
    }
    test();
}

static inline void begin(void)
{
    verdicts = fdopen(dup(STDOUT_FILENO), "w");
    if (!verdicts || !mkdtemp(sandbox) || chdir(sandbox) || !getcwd(sandbox, sizeof sandbox)) {
        abort();
    }
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path) && rmdir(path);
}

/* Gives the exit status. The sanitizers' last report goes where the verdicts went. */
static inline int end(void)
{
    shrLogEx(LOGFILE | CLOSELOG, 0, "");
    dup2(fileno(verdicts), STDERR_FILENO);
    fclose(verdicts);
    return !freopen(NOWHERE, "w", stdout) || chdir("..") ||
           nftw(sandbox, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || failures;
}

#endif
