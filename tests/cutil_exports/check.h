/* What the programs of this folder share. Each runs in a new folder of its own. */

#ifndef CHECK_H
#define CHECK_H

#define _XOPEN_SOURCE 700

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cudrv_cutil_functions.h"
#include "cudrv_shr_functions.h"

static FILE *verdicts;
static int failures;
static char folder[] = "/tmp/cudrv-cutil-XXXXXX";

#define EXPECT(condition) expect(condition, __func__, __LINE__, #condition)
#define RUN(test) run(test, #test)
#define PUT(name, literal) put(name, literal, sizeof(literal) - 1)

static inline void expect(int held, const char *test, int line, const char *condition)
{
    if (!held) {
        fprintf(verdicts, "FAIL %s: line %d: %s\n", test, line, condition);
        failures++;
    }
}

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
static inline void run(void (*test)(void), const char *name)
{
    const int failures_before = failures;
    if (!freopen("stdout", "w", stdout) || !freopen("stderr", "w", stderr)) {
        abort();
    }
    test();
    if (failures == failures_before) {
        fprintf(verdicts, "PASS %s\n", name);
    }
    fflush(verdicts);
}

static inline void begin(void)
{
    verdicts = fdopen(dup(STDOUT_FILENO), "w");
    if (!verdicts || !mkdtemp(folder) || chdir(folder)) {
        abort();
    }
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* Gives the exit status. The sanitizers' last report goes where the verdicts went. */
static inline int end(void)
{
    dup2(fileno(verdicts), STDERR_FILENO);
    fclose(verdicts);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || failures;
}

#endif
