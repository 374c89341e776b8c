/* Preloaded, it holds a mutex around malloc, as jemalloc may. So wrappers run inside malloc. */
#include <pthread.h>
#include <sched.h>
#include <stddef.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");

static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;

void *malloc(size_t size)
{
    pthread_mutex_lock(&heap);

    void *block = libc_malloc(size);

    if (size % 1000 == 1)
        sched_yield(); /* so that there are waits even with one processor */
    pthread_mutex_unlock(&heap);
    return block;
}

void *calloc(size_t count, size_t size)
{
    pthread_mutex_lock(&heap);

    void *block = libc_calloc(count, size);

    pthread_mutex_unlock(&heap);
    return block;
}
