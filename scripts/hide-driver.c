/* An LD_AUDIT module under which a machine with a driver looks like one without. */
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

unsigned int la_version(unsigned int version)
{
    return version;
}

/* NULL makes the loader pass over a candidate path. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag)
{
    (void)cookie;
    (void)flag;
    return strstr(name, "/libcuda.so") ? NULL : (char *)name;
}
