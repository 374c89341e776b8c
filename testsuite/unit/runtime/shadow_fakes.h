/* The memory and locks that the shadow stack's tests run on. Include it after cmocka.h. */
#ifndef TESTSUITE_SHADOW_FAKES_H
#define TESTSUITE_SHADOW_FAKES_H

#include "os/lock.h"
#include "os/memory.h"

static bool memory_has_run_out;

/* The runtime keeps fibers and outgrown frames for good, so they come from an arena. */
void *memory_allocate(size_t size)
{
    static _Alignas(16) char arena[4 << 20];
    static size_t used;

    if (memory_has_run_out)
        return NULL;
    used += round_up(size, 16);
    assert_true(used <= sizeof arena);
    return arena + used - round_up(size, 16);
}

void memory_free(void *block, size_t size)
{
    (void)block, (void)size;
}

static bool is_locked;

void lock(enum lock which)
{
    assert_true(which == LOCK_FIBERS && !is_locked);
    is_locked = true;
}

void unlock(enum lock which)
{
    assert_true(which == LOCK_FIBERS && is_locked);
    is_locked = false;
}

#endif
