#pragma once

enum { KERNEL_COUNT = 5, THREADS = 256, BLOCKS = 1 << 16, COUNT = THREADS * BLOCKS };

struct Kernel {
    const char *name;
    /* Launched with BLOCKS blocks of THREADS threads, on two arrays of COUNT floats. */
    void (*function)(const float *in, float *out);
};
