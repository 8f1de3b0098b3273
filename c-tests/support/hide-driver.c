/* An LD_AUDIT module under which a machine with a driver looks like one without. */
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

unsigned int la_version(unsigned int version)
{
    return version;
}

/* NULL makes the loader pass over a path. A relative one that the program itself gives is
 * left alone: that is how a test loads a mock. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag)
{
    const int is_mock = flag == LA_SER_ORIG && name[0] != '/';
    (void)cookie;
    return strstr(name, "/libcuda.so") && !is_mock ? NULL : (char *)name;
}
