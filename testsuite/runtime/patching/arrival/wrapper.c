/* An allocator that finds the real one at each function's first use. */
#include <dlfcn.h>
#include <stdlib.h>

#define NEXT(name)                 \
    static __typeof__(name) *next; \
    if (!next)                     \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

void *malloc(size_t size)
{
    NEXT(malloc);
    return next(size);
}

void *realloc(void *block, size_t size)
{
    NEXT(realloc);
    return next(block, size);
}

void free(void *block)
{
    NEXT(free);
    next(block);
}
