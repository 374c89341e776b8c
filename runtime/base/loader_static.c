/* A static program loads nothing: a library would bring a second libc with it. */
#include "base/loader.h"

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

bool loader_mentions(void *library, const char *name)
{
    (void)library, (void)name;
    return false;
}

clock_function *loader_vdso_clock(void)
{
    return NULL;
}
