/* A plug-in whose constructor waits for a thread. The loader's lock is held meanwhile, so that thread
 * would hang in dlsym, or at its first thread-local destructor. */
#include "plain.h"

#include <pthread.h>

static void *work(void *unused)
{
    CUfunction absent;
    MUST(cuCtxSetCurrent(context));
    MUST(launch_in(NULL, blur, buffer));
    MUST(cuCtxSynchronize());
    MUST(cuMemFree(buffer));
    printf("%d\n", cuModuleGetFunction(&absent, module, "optional"));
    return unused;
}

__attribute__((constructor)) static void construct(void)
{
    pthread_t thread;
    start();
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}
