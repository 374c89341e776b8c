/* Stands behind Intel's headers where its library is not to be had: it hands every call to the
   collector or the JIT profiler. ITT_FUNCTIONS is X(name) for each function that the program uses.
 */
#include "itt_layout.h"

#include <dlfcn.h>
#include <stdlib.h>

#ifndef ITT_FUNCTIONS
#define ITT_FUNCTIONS
#endif

enum {
    EVERY_GROUP = -1
};

#define X(name) void *__itt_##name##_ptr__3_0;
ITT_FUNCTIONS
#undef X

static void *look_up(const char *variable, const char *name)
{
    const char *path = getenv(variable);

    return path ? dlsym(dlopen(path, RTLD_LAZY), name) : NULL;
}

/* Before the program's own constructors. */
__attribute__((constructor(101))) static void shake_hands(void)
{
#define X(name) {"__itt_" #name, &__itt_##name##_ptr__3_0, NULL, NULL, EVERY_GROUP},
    static struct itt_function table[] = {ITT_FUNCTIONS{0}};
    static struct itt_global global = {.functions = table};
    void (*const initialise)(struct itt_global *, int) =
        look_up("INTEL_LIBITTNOTIFY64", "__itt_api_init");

    if (initialise)
        initialise(&global, EVERY_GROUP);
}

unsigned iJIT_IsProfilingActive(void)
{
    unsigned (*const initialise)(void) = look_up("INTEL_JIT_PROFILER64", "Initialize");

    return initialise ? initialise() : 0;
}

int iJIT_NotifyEvent(int event, void *data)
{
    int (*const notify)(int, void *) = look_up("INTEL_JIT_PROFILER64", "NotifyEvent");

    return notify ? notify(event, data) : 0;
}
