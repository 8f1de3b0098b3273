/* A program that carries its own copy of some cutil functions, and takes the rest from the library. */
#include <cutil.h>
#include <multithreading.h>
#include <shrUtils.h>

static int own_calls;

CUTThread cutStartThread(CUT_THREADROUTINE routine, void *data)
{
    own_calls++;
    routine(data);
    return pthread_self();
}

void cutFree(void *block)
{
    own_calls++;
    shrFree(block);
}

static void *work(void *data)
{
    return data;
}

int main(void)
{
    unsigned timer = 0;
    cutStartThread(work, NULL);
    cutFree(malloc(1));
    shrFree(malloc(1));
    return !(own_calls == 2 && cutCreateTimer(&timer) == CUTTrue);
}
