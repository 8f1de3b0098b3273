/* A checked launch takes nothing from the heap. This program counts calls to glibc's allocator. */
#include "fixture.h"

static __thread volatile long allocations;

#ifndef __SANITIZE_ADDRESS__
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    allocations++;
    return __libc_realloc(block, size);
}
#endif

/* The allocations of 100 launches, of two kernels in turn, after as many to warm up. */
static long allocations_of(int through_us)
{
    CUfunction kernels[] = {kernel("blur"), kernel("bounded")};
    void *args[] = {&out};
    for (int i = -100; i < 100; i++) {
        if (i == 0) {
            CUDRV_CHECK(cuCtxSynchronize());
            allocations = 0;
        }
        if (through_us) {
            begin();
            CUDRV_CHECK(cudrv_function_launch(kernels[i & 1], one, one, 0, NULL, params));
        } else {
            CUDRV_CHECK(cuLaunchKernel(kernels[i & 1], 1, 1, 1, 1, 1, 1, 0, NULL, args, NULL));
        }
    }
    return allocations;
}

int main(void)
{
    set_up(NULL);
    if (allocations == 0) {
        skip("a launch allocates nothing", "a checker has replaced the allocator");
    } else {
        cudrv_pointer_checks_set(1);
        const long raw = allocations_of(0), ours = allocations_of(1);
        printf("    100 launches: %ld allocations raw, %ld through cudrv\n", raw, ours);
        /* The driver's own count varies a little; one of ours a launch would add 100. */
        EXPECT("a launch allocates nothing", ours <= raw + (in_setting("mock") ? 0 : 20));
    }
    return tear_down();
}
