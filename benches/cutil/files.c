/* cutReadFilef and cutWriteFilef against the loops that a program would otherwise have. */

#define _DEFAULT_SOURCE

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cudrv_cutil_functions.h"

enum { COUNT = 4000000, ROUNDS = 5 };
static const double MEGABYTE = 1e6;

static void require(int held, const char *what)
{
    if (!held) {
        printf("FAIL cutil files: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

/* CPU time, the kernel's included: other programs on the machine do not count. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static float *new_array(void)
{
    float *values = malloc(COUNT * sizeof *values);
    require(values != NULL, "malloc");
    return values;
}

static void write_by_loop(const float *values)
{
    FILE *file = fopen("loop", "w");
    require(file != NULL, "fopen");
    fputs("# 0\n", file);
    for (int at = 0; at < COUNT; at++) {
        fprintf(file, "%g ", values[at]);
    }
    fputs("\n", file);
    require(fclose(file) == 0, "fclose");
}

/* The loop is told the count, which cutReadFilef must find out. */
static float *read_by_loop(void)
{
    float *values = new_array();
    FILE *file = fopen("loop", "r");
    require(file && fscanf(file, "# 0") == 0, "fopen");
    for (int at = 0; at < COUNT; at++) {
        require(fscanf(file, "%f", &values[at]) == 1, "fscanf");
    }
    fclose(file);
    return values;
}

static float *read_by_cutil(void)
{
    float *values = NULL;
    unsigned count = 0;
    require(cutReadFilef("cutil", &values, &count, false) && count == COUNT, "cutReadFilef");
    return values;
}

/* The peak resident bytes of a child that reads the file or does nothing. */
static double child_peak(int reads)
{
    fflush(stdout);
    if (fork() == 0) {
        free(reads ? read_by_cutil() : NULL);
        _exit(EXIT_SUCCESS);
    }
    int status;
    struct rusage usage;
    require(wait3(&status, 0, &usage) > 0 && status == 0, "the child failed");
    return (double)usage.ru_maxrss * 1024;
}

static void keep_best(double *best, double start)
{
    *best = fmin(*best, now() - start);
}

static void report(const char *function, double ours, const char *loop, double theirs, double target)
{
    printf("  %-13s %4.0f ms, %-7s loop %4.0f ms: %4.1fx (target: at least %.0fx)%s\n", function, ours * 1e3,
           loop, theirs * 1e3, theirs / ours, target, theirs / ours < target ? " MISSED" : "");
}

static void measure(const char *name, double decades)
{
    float *values = new_array();
    srand48(1);
    for (int at = 0; at < COUNT; at++) {
        values[at] = (float)((drand48() * 2 - 1) * pow(10, (drand48() - 0.5) * decades));
    }

    double fprintf_time = INFINITY, write_time = INFINITY, fscanf_time = INFINITY, read_time = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        remove("loop");
        remove("cutil");
        double start = now();
        write_by_loop(values);
        keep_best(&fprintf_time, start);
        start = now();
        require(cutWriteFilef("cutil", values, COUNT, 0, false), "cutWriteFilef");
        keep_best(&write_time, start);

        start = now();
        float *expected = read_by_loop();
        keep_best(&fscanf_time, start);
        start = now();
        float *actual = read_by_cutil();
        keep_best(&read_time, start);
        require(memcmp(expected, actual, COUNT * sizeof *actual) == 0, "the values differ");
        free(expected);
        free(actual);
    }
    free(values);
    require(system("cmp loop cutil") == 0, "the texts differ");

    printf("%d floats %s, best of %d\n", COUNT, name, ROUNDS);
    report("cutReadFilef", read_time, "fscanf", fscanf_time, 6);
    report("cutWriteFilef", write_time, "fprintf", fprintf_time, 4);
}

static void in_child(const char *name, double decades)
{
    int status;
    fflush(stdout);
    if (fork() == 0) {
        measure(name, decades);
        exit(EXIT_SUCCESS);
    }
    require(wait(&status) > 0 && status == 0, "the measurement failed");
}

int main(void)
{
    char folder[] = "/tmp/cudrv-bench-XXXXXX";
    require(mkdtemp(folder) && chdir(folder) == 0, "no folder");
    /* In children, so that this process has no freed memory for the last one to reuse unseen. */
    in_child("over 20 decades", 20);
    in_child("from -1 to 1", 0);

    struct stat file;
    require(stat("cutil", &file) == 0, "stat");
    const double peak = child_peak(1) - child_peak(0);
    const double limit = (double)file.st_size + 2.0 * COUNT * sizeof(float);
    printf("  cutReadFilef's peak memory %.0f MB (target: at most %.0f MB, the file and twice the array)%s\n",
           peak / MEGABYTE, limit / MEGABYTE, peak > limit ? " MISSED" : "");
    return remove("loop") || remove("cutil") || remove(folder);
}
