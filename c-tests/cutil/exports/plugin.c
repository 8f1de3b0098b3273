/* With -DPLUGIN, a plug-in that uses every family of functions. Without, a host that unloads it,
 * and then does all that would run a handler left behind: it ends the thread, forks and exits. */

#include "../../harness.h"

#ifdef PLUGIN
#include "workloads.h"

int use_all(void)
{
    int worked = 1;
    for (size_t at = 0; at < COUNT(WORKLOADS); at++) {
        worked &= WORKLOADS[at].run();
    }
    return worked;
}
#else
#include <dlfcn.h>
#include <pthread.h>

static void *load_use_unload(void *path)
{
    int (*use_all)(void) = NULL;
    void *const plugin = dlopen(path, RTLD_NOW);
    *(void **)&use_all = plugin ? dlsym(plugin, "use_all") : NULL;
    EXPECT("the plug-in works", use_all && use_all());
    EXPECT("the plug-in is unloaded",
           plugin && dlclose(plugin) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    return NULL;
}

static void do_nothing(void) {}

int main(int argc, char **argv)
{
    pthread_t thread;
    EXPECT("the thread ends", pthread_create(&thread, NULL, load_use_unload, argv[argc - 1]) == 0 &&
                                  pthread_join(thread, NULL) == 0);
    in_child("the host forks", do_nothing);
    return failures != 0;
}
#endif
