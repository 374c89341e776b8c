/* What people do without Sled: -finstrument-functions hooks that report each call as a task through
   Intel's ITT client. Names come from dladdr, so link with -rdynamic. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "traced.h"

#include <dlfcn.h>
#include <ittnotify.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#define SLOT_COUNT 4096 /* more than any program here has functions */

static struct slot {
    _Atomic(const void *) function;
    __itt_string_handle *name;
} slots[SLOT_COUNT];
static __itt_domain *domain;

UNTRACED __attribute__((constructor(101))) static void start(void)
{
    /* Loads the collector first, so that the domain is one that the collector made. */
    __itt_thread_set_name("main");
    domain = __itt_domain_create("sled");
}

__attribute__((no_instrument_function)) static inline struct slot *slot_of(const void *function)
{
    size_t i = (uintptr_t)function / 16 % SLOT_COUNT;

    while (slots[i].function != function && slots[i].function)
        i = (i + 1) % SLOT_COUNT;
    return &slots[i];
}

UNTRACED static struct slot *add_slot(const void *function)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Dl_info symbol;

    pthread_mutex_lock(&lock);

    struct slot *const slot = slot_of(function);

    if (!slot->function) {
        dladdr(function, &symbol);
        slot->name = __itt_string_handle_create(symbol.dli_sname);
        slot->function = function;
    }
    pthread_mutex_unlock(&lock);
    return slot;
}

UNTRACED void __cyg_profile_func_enter(void *function, void *caller)
{
    const struct slot *slot = slot_of(function);

    (void)caller;
    if (slot->function != function)
        slot = add_slot(function);
    __itt_task_begin(domain, __itt_null, __itt_null, slot->name);
}

UNTRACED void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function;
    (void)caller;
    __itt_task_end(domain);
}
