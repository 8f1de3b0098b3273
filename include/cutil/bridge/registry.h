/* What the bridges know of a program's kernels, variables, textures and surfaces. C or C++. */
#ifndef CUDRV_BRIDGE_REGISTRY_H
#define CUDRV_BRIDGE_REGISTRY_H

#include <stddef.h>

struct cudrv_symbol {
    const void *address;
    const char *name;
    int is_kernel;
    const char *file;
    void **module;
    struct cudrv_symbol *next;
};

struct cudrv_registry {
    /* Kernels and variables. This list changes only in static constructors, and so needs no lock. */
    struct cudrv_symbol *symbols;
    /* Textures and surfaces. Each is the first member of a cudrv_binding. */
    struct cudrv_symbol *references;
    /* NULL in a program with no texture. */
    void (*before_launch)(void);
    char locked;
};

/* Hidden, so that each shared object has its own, which goes when it is unloaded. */
extern struct cudrv_registry cudrv_own_registry;
__attribute__((weak, visibility("hidden"))) struct cudrv_registry cudrv_own_registry;

/* Its address tells one source file from another. */
static char cudrv_this_file __attribute__((unused));

static __inline void cudrv_list_add(struct cudrv_symbol **list, struct cudrv_symbol *symbol, void **module)
{
    symbol->module = module;
    symbol->next = *list;
    *list = symbol;
}

static __inline struct cudrv_symbol *cudrv_list_at(struct cudrv_symbol *list, const void *address)
{
    while (list && list->address != address)
        list = list->next;
    return list;
}

/* The address that a name stands for, or NULL. The calling file's own symbol comes first. A name
 * that two other files use for different things stands for neither. */
static __inline const void *cudrv_list_named(const struct cudrv_symbol *list, const char *name)
{
    const void *found = NULL;
    int ambiguous = 0;
    for (; name && list; list = list->next) {
        if (__builtin_strcmp(list->name, name) != 0)
            continue;
        if (list->file == &cudrv_this_file)
            return list->address;
        ambiguous |= found && found != list->address;
        found = list->address;
    }
    return ambiguous ? NULL : found;
}

/* By another name, because <sched.h> would take `clone` and its kin from the program. */
extern int cudrv_yield(void) __asm__("sched_yield");

static __inline void cudrv_lock(struct cudrv_registry *registry)
{
    while (__atomic_test_and_set(&registry->locked, __ATOMIC_ACQUIRE))
        cudrv_yield();
}

static __inline void cudrv_unlock(struct cudrv_registry *registry)
{
    __atomic_clear(&registry->locked, __ATOMIC_RELEASE);
}

#endif
