/* The copy holds the strings too, since a program may write its title over the first ones. */
#include "os/environment.h"

#include "os/memory.h"
#include "os/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* One entry after another, and then an empty one. */
static const char *copy;
static long reader;

void environment_copy(void)
{
    size_t size = 1;

    if (getauxval(AT_SECURE) || !environ)
        return;
    for (char **entry = environ; *entry; entry++)
        size += strlen(*entry) + 1;

    char *to = memory_allocate(size);

    copy = to;
    for (char **entry = environ; to && *entry && strlen(*entry) + 1 < size; entry++) {
        const size_t taken = **entry ? strlen(*entry) + 1 : 0;

        to = (char *)memcpy(to, *entry, taken) + taken;
        size -= taken;
    }
}

void environment_use_copy(bool use)
{
    __atomic_store_n(&reader, use ? sys_gettid() : 0, __ATOMIC_RELAXED);
}

bool environment_uses_copy(void)
{
    const long thread = __atomic_load_n(&reader, __ATOMIC_RELAXED);

    return thread && thread == sys_gettid();
}

const char *environment_get(const char *name)
{
    const size_t length = strlen(name);

    if (!environment_uses_copy())
        return secure_getenv(name);
    for (const char *entry = copy; entry && *entry; entry += strlen(entry) + 1)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    return NULL;
}
