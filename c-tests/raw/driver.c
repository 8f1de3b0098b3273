/* A fake driver. It has the first cuMemAlloc, the second cuMemFree, and no cuEventCreate. */
#include <stdlib.h>

/* Makes it need libc, as the real one does. */
void *(*allocate)(size_t) = malloc;

int cuInit(unsigned int flags)
{
    return (int)flags;
}

int cuMemAlloc(void)
{
    return 1;
}

int cuMemFree_v2(unsigned long long pointer)
{
    return (int)(pointer >> 40);
}

int cuGetProcAddress(const char *name, void **function, int version, unsigned long long flags)
{
    return (int)flags;
}

/* Weighs each argument by its position, those passed on the stack too. */
int cuLaunchKernel_ptsz(char *f, int gx, int gy, int gz, int bx, int by, int bz, int shared, char *stream,
                        char *arguments, char *extra)
{
    long values[] = {(long)f, gx, gy, gz, bx, by, bz, shared, (long)stream, (long)arguments, (long)extra};
    long sum = 0;
    for (int i = 0; i < 11; i++)
        sum += (i + 1) * values[i];
    return (int)sum;
}
