/* A mock for libcuda.so.1, for tests on machines with no GPU. It runs no kernel. It answers as
 * driver 580 does on an H100 or H200; the GPU bundle runs the same tests on the real one.
 *
 * Built with OLD_DRIVER it is a CUDA 11.8 driver, without the newer entry points.
 * MOCK_INIT=CODE makes cuInit fail, and MOCK_PAGEABLE=1 lets the GPU read host memory. */
#ifndef MOCK_H
#define MOCK_H

#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INTERNAL __attribute__((visibility("hidden")))

enum { SM = 90, NEWEST_PTX = 90, MOST_PARAMS = 300, NAME_SIZE = 512 };

struct CUfunc_st {
    CUmodule module;
    char name[NAME_SIZE];
    size_t count, offsets[MOST_PARAMS], sizes[MOST_PARAMS];
    int looked_up, registers, launch_bound, static_shared, dynamic_limit;
    /* The cuParamSet* state. Of the arguments, only the first eight bytes are kept. */
    CUdeviceptr first_argument;
    unsigned argument_size, block[3], shared;
};

struct global {
    char name[NAME_SIZE];
    size_t size;
    CUdeviceptr address;
};

struct CUmod_st {
    int loaded, unresolved, relocatable;
    size_t function_count, global_count;
    struct CUfunc_st functions[400];
    struct global globals[16];
};

/* The code that a call fails with before it looks at its arguments, if any. */
INTERNAL CUresult refusal(int needs_context);
/* Logs a failure of `function` as the driver does, and returns `code`. `remark` may be NULL. */
INTERNAL CUresult logged(CUresult code, const char *function, const char *remark);
INTERNAL void fault(void);
INTERNAL int is_allocated(CUdeviceptr address);
/* Fills `module` from an image. `errors` gets the JIT's complaints. */
INTERNAL CUresult read_image(CUmodule module, const char *image, char *errors, size_t room);

#define FAIL(code, remark) logged(code, __func__, remark)
#define ENTER(needs_context)                                                                                 \
    do {                                                                                                     \
        const CUresult refused = refusal(needs_context);                                                     \
        if (refused)                                                                                         \
            return FAIL(refused, NULL);                                                                      \
    } while (0)

#endif
