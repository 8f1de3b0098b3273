/* The helpers beside the driver's own calls. In each round every contender runs once, in a shuffled
 * order; a ratio is the median over the rounds. */
#include "../../c-tests/driver_checks.h"

#include <time.h>

enum { MOST_ROUNDS = 3001, MOST_CONTENDERS = 8, BATCH = 100 };

struct contender {
    const char *name;
    /* Gives the nanoseconds of one operation. */
    double (*run)(void);
    const char *target;
};

void cudarc_launches(int count);

static CUfunction four;
static CUdeviceptr buffers[3];
static cudrv_params *params, *bound, *unbound;
static const char *file;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void raw_launches(int count)
{
    for (int i = 0; i < count; i++) {
        void *args[] = {&buffers[0], &buffers[1], &buffers[2], &i};
        CUDRV_CHECK(cuLaunchKernel(four, 1, 1, 1, 1, 1, 1, 0, NULL, args, NULL));
    }
}

static void our_launches(int count)
{
    const cudrv_dim3 one = {1, 1, 1};
    for (int i = 0; i < count; i++) {
        CUDRV_CHECK(cudrv_params_clear(params));
        CUDRV_CHECK(cudrv_params_push_pointer(params, buffers[0]));
        CUDRV_CHECK(cudrv_params_push_pointer(params, buffers[1]));
        CUDRV_CHECK(cudrv_params_push_pointer(params, buffers[2]));
        CUDRV_CHECK(cudrv_params_push_i32(params, i));
        CUDRV_CHECK(cudrv_function_launch(four, one, one, 0, NULL, params));
    }
}

/* A batch is short enough never to wait for the GPU. */
static double batch(void (*launches)(int), int pointer_checks)
{
    cudrv_pointer_checks_set(pointer_checks);
    launches(4);
    CUDRV_CHECK(cuCtxSynchronize());
    const double start = now();
    launches(BATCH);
    return (now() - start) / BATCH;
}

/* The least that a check of three pointers can cost: the driver's cheapest query for each. */
static void queries_and_raw_launches(int count)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type;
    void *answer = &type;
    for (int i = 0; i < count; i++) {
        for (size_t at = 0; at < COUNT(buffers); at++)
            CUDRV_CHECK(cuPointerGetAttributes(1, &attribute, &answer, buffers[at]));
        raw_launches(1);
    }
}

/* clang-format off */
static double raw_launch(void)     { return batch(raw_launches, 0); }
static double bound_launch(void)   { params = bound; return batch(our_launches, 0); }
static double unbound_launch(void) { params = unbound; return batch(our_launches, 0); }
static double pointer_launch(void) { params = bound; return batch(our_launches, 1); }
static double pointer_floor(void)  { return batch(queries_and_raw_launches, 0); }
static double cudarc_launch(void)  { return batch(cudarc_launches, 0); }
/* clang-format on */

static double load(CUresult (*loader)(CUmodule *, const char *))
{
    CUmodule module;
    const double start = now();
    CUDRV_CHECK(loader(&module, file));
    const double elapsed = now() - start;
    CUDRV_CHECK(cudrv_module_unload(module));
    return elapsed;
}

static double raw_load(void)
{
    return load(cuModuleLoad);
}
static double our_load(void)
{
    return load(cudrv_module_load);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

/* The first contender is the baseline. */
static void race(const char *title, const struct contender *contenders, int count, int rounds)
{
    static double times[MOST_CONTENDERS][MOST_ROUNDS], ratios[MOST_CONTENDERS][MOST_ROUNDS];
    int order[MOST_CONTENDERS] = {0};
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            const int place = rand() % (i + 1);
            order[i] = order[place];
            order[place] = i;
        }
        for (int i = 0; i < count; i++)
            times[order[i]][round] = contenders[order[i]].run();
        for (int i = 0; i < count; i++)
            ratios[i][round] = times[i][round] / times[0][round];
    }
    printf("%s, %d rounds\n", title, rounds);
    for (int i = 0; i < count; i++)
        printf("  %-34s %10.3f us  %.3fx  %s\n", contenders[i].name, median(times[i], rounds) / 1e3,
               median(ratios[i], rounds), contenders[i].target);
}

/* Repeats the entries of a real fatbin that are for other GPUs until the file has 50 MB. */
static void write_large_fatbin(FILE *large)
{
    size_t foreign_size, own_size;
    char *foreign = read_file("kernels/old_gpus.fatbin", &foreign_size),
         *own = read_file("kernels/api.fatbin", &own_size);
    const size_t header = 16, copies = 50000000 / (foreign_size - header) + 1;
    const uint64_t entries = copies * (foreign_size - header) + own_size - header;
    fwrite(own, 1, 8, large);
    fwrite(&entries, sizeof entries, 1, large);
    for (size_t i = 0; i < copies; i++)
        fwrite(foreign + header, 1, foreign_size - header, large);
    fwrite(own + header, 1, own_size - header, large);
    fclose(large);
    free(foreign);
    free(own);
}

int main(int argc, char **argv)
{
    const struct contender launches[] = {
        {"cuLaunchKernel", raw_launch, ""},
        {"the same again: the noise", raw_launch, ""},
        {"pack, check and launch", bound_launch, "target 1.02x, and no more than cudarc"},
        {"the same, the list not bound", unbound_launch, ""},
        {"bound, with pointer checks", pointer_launch, "target 1.06x"},
        {"three pointer queries, then raw", pointer_floor, ""},
        {"cudarc's launch_builder", cudarc_launch, ""},
    };
    const struct contender loads[] = {{"cuModuleLoad", raw_load, ""},
                                      {"cudrv_module_load", our_load, "target 1.10x"}};
    char name[100], large[] = "/tmp/cudrv-bench-XXXXXX";
    CUcontext context;
    CUmodule module;

    CUDRV_CHECK(cudrv_context_open(&context, 0));
    CUDRV_CHECK(cuDeviceGetName(name, sizeof name, 0));
    CUDRV_CHECK(cudrv_module_load(&module, "kernels/bench.fatbin"));
    CUDRV_CHECK(cudrv_module_get_function(module, "four", &four));
    CUDRV_CHECK(cudrv_params_new(&unbound));
    CUDRV_CHECK(cudrv_params_new(&bound));
    CUDRV_CHECK(cudrv_params_bind(bound, four));
    for (size_t i = 0; i < COUNT(buffers); i++)
        CUDRV_CHECK(cuMemAlloc(&buffers[i], 4));
    printf("On %s\n", name);
    race("A launch with four arguments", launches, COUNT(launches), MOST_ROUNDS);

    file = cubin_for("rgba", device_sm());
    race("Loading a small cubin", loads, COUNT(loads), MOST_ROUNDS);
    write_large_fatbin(fdopen(mkstemp(large), "wb"));
    file = large;
    race("Loading a fatbin of 50 MB", loads, COUNT(loads), 21);
    unlink(large);
    /* Any files named are timed too. */
    for (int i = 1; i < argc; i++)
        race(file = argv[i], loads, COUNT(loads), 11);
    return 0;
}
