/* A call or two of each family of functions. Each gives whether they all worked. */

#ifndef WORKLOADS_H
#define WORKLOADS_H

#include "cudrv_cutil_functions.h"
#include "cudrv_shr_functions.h"

enum { SIDE = 100, SAMPLES = SIDE * SIDE };
static float samples[SAMPLES];

static inline int use_timers(void)
{
    unsigned timer = 0;
    return cutCreateTimer(&timer) && cutStartTimer(timer) && cutStopTimer(timer) && cutDeleteTimer(timer) &&
           shrDeltaT(0) >= 0;
}

static inline int use_log(void)
{
    shrSetLogFileName("log");
    return shrLogEx(LOGFILE | MASTER | ERRORMSG | CLOSELOG, 1, "%600.1f\n", 0.5) == 1;
}

static inline int use_data_files(void)
{
    float *read = NULL;
    unsigned len = 0;
    const int worked = cutWriteFilef("values", samples, SAMPLES, 0, false) &&
                       cutReadFilef("values", &read, &len, false) && cutComparef(samples, read, SAMPLES);
    cutFree(read);
    return worked;
}

static inline int use_images(void)
{
    unsigned char *read = NULL;
    unsigned w = 0, h = 0;
    const int worked = cutSavePGMf("image", samples, SIDE, SIDE) && cutLoadPPM4ub("image", &read, &w, &h);
    cutFree(read);
    return worked && cutComparePPM("image", "image", 0, 0, false);
}

static inline int use_search(void)
{
    char path[100];
    char *const found = shrFindFilePath(".", "program");
    cutFree(found);
    return found && !cutFindFile(path, "absent", "file");
}

/* These fail, so that their messages are made too. */
static inline int use_wrongly(void)
{
    int *read = NULL;
    unsigned len = 0;
    return !cutReadFilei("absent", &read, &len, false) &&
           !cutReadFilei("/proc/self/status", &read, &len, false);
}

static const struct workload {
    const char *name;
    int (*run)(void);
    /* Whether it opens files, and so is a place where a cancelled thread ends. */
    int uses_files;
} WORKLOADS[] = {
    {"timers", use_timers, 0}, {"the log", use_log, 1},   {"data files", use_data_files, 1},
    {"images", use_images, 1}, {"search", use_search, 1}, {"failures", use_wrongly, 1},
};

#endif
