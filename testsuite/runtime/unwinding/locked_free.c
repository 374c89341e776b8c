/* An allocator whose free ends by jumping to pthread_mutex_unlock. It aborts where a real one would
   deadlock. */
#include "traced.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char arena[1 << 24];
static size_t used;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

TRACED void *malloc(size_t size)
{
    if (pthread_mutex_trylock(&mutex))
        abort();

    void *block = arena + used;

    used += (size + 16) & ~(size_t)15;
    pthread_mutex_unlock(&mutex);
    return block;
}

TRACED void free(void *block)
{
    (void)block;
    if (pthread_mutex_trylock(&mutex))
        abort();
    pthread_mutex_unlock(&mutex);
}

UNTRACED void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

UNTRACED void *realloc(void *block, size_t size)
{
    return block ? memmove(malloc(size), block, size) : malloc(size);
}

TRACED void release(void *block)
{
    free(block);
}

TRACED void *obtain(size_t size)
{
    return malloc(size);
}

int main(void)
{
    void *volatile block = NULL;

    for (int i = 0; i < 5; i++)
        free(block);
    for (int i = 0; i < 5; i++) {
        block = obtain(8);
        release(block);
        block = malloc(8);
    }
    return 0;
}
