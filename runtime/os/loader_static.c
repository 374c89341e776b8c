/* A static program loads nothing: a library would bring a second libc with it. */
#include "os/loader.h"

#include <stddef.h>

void *loader_open(const char *path, const char **error)
{
    (void)path;
    *error = "a statically linked program cannot load one";
    return NULL;
}

void *loader_symbol(void *library, const char *name)
{
    (void)library, (void)name;
    return NULL;
}

bool loader_find_anywhere(uintptr_t address, struct dl_phdr_info *info)
{
    (void)address, (void)info;
    return false;
}

bool loader_is_secondary(void)
{
    return false;
}

void *loader_primary_symbol(const char *name, bool load)
{
    (void)name, (void)load;
    return NULL;
}

void *loader_libc_symbol(const char *name)
{
    (void)name;
    return NULL;
}

void loader_own_variables(uintptr_t *low, uintptr_t *high)
{
    *low = *high = 0;
}

clock_function *loader_vdso_clock(void)
{
    return NULL;
}

void loader_visit_modules(void (*visit)(uintptr_t inside, void *argument), void *argument)
{
    (void)visit, (void)argument;
}

void loader_show_runtime(void)
{
}

void loader_watch_modules(enum loader_watcher watcher, void (*starts)(uintptr_t inside))
{
    (void)watcher, (void)starts;
}

void loader_visit_namespaces(void (*visit)(const struct link_map *first, void *argument),
                             void *argument)
{
    (void)visit, (void)argument;
}
