/* An allocator that locks even for free(NULL), and registers its fork handlers at its first call.
   For a program with one thread: it aborts where a real one would deadlock. */
#include "traced.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

extern void *__libc_calloc(size_t count, size_t size);
extern void __libc_free(void *block);

static bool registered, forking;

UNTRACED static void toggle_fork_lock(void)
{
    forking = !forking;
}

UNTRACED static void pass_lock(void)
{
    if (forking)
        abort();
    if (!registered) {
        registered = true;
        pthread_atfork(toggle_fork_lock, toggle_fork_lock, toggle_fork_lock);
    }
}

UNTRACED void *calloc(size_t count, size_t size)
{
    pass_lock();
    return __libc_calloc(count, size);
}

UNTRACED void free(void *block)
{
    pass_lock();
    __libc_free(block);
}
