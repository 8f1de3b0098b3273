/* A thread leaves a last error behind, closes the library, and then ends. */
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

static void *fail_and_close(void *path)
{
    int (*params_new)(void *);
    int code;
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return NULL;
    *(void **)&params_new = dlsym(library, "cudrv_params_new");
    code = params_new(NULL);
    return dlclose(library) == 0 && code != 0 ? path : NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    void *result = NULL;
    return argc != 2 || pthread_create(&thread, NULL, fail_and_close, argv[1]) ||
           pthread_join(thread, &result) || !result;
}
