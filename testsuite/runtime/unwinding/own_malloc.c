/* An allocator with sleds, which aborts where a real one would deadlock. */
#include "traced.h"

#include <stdlib.h>
#include <string.h>

static _Alignas(16) char arena[1 << 24];
static size_t used;
static volatile int locked;

TRACED static void *carve(size_t size)
{
    void *block = arena + used;

    used += (size + 16) & ~(size_t)15;
    return block;
}

TRACED void *malloc(size_t size)
{
    if (locked++)
        abort();

    void *block = carve(size);

    locked--;
    return block;
}

TRACED void free(void *block)
{
    (void)block;
    if (locked)
        abort();
}

UNTRACED void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

UNTRACED void *realloc(void *block, size_t size)
{
    return block ? memmove(malloc(size), block, size) : malloc(size);
}

/* The collector calls this too, and those calls are not the program's. */
TRACED int strcmp(const char *left, const char *right)
{
    for (; *left && *left == *right; left++)
        right++;
    return (unsigned char)*left - (unsigned char)*right;
}

TRACED static void work(void)
{
    void *volatile block = malloc(10);

    free(block);
    NOT_A_TAIL_CALL();
}

int main(void)
{
    for (int i = 0; i < 5; i++)
        work();
    return 0;
}
