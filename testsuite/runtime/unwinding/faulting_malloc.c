/* An allocator that calls nothing, and takes a signal on an alternate stack while it is locked. */
#include "traced.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static _Alignas(16) char arena[1 << 24];
static size_t used;
static volatile int locked;
static char *volatile forbidden;

TRACED void *malloc(size_t size)
{
    volatile size_t copies[1024];

    /* Cover the copies of the return address that its entry's sled left on the stack. */
    for (size_t i = 0; i < 1024; i++)
        copies[i] = size;
    if (locked++)
        __builtin_trap();
    if (forbidden)
        *forbidden = 1;

    void *block = arena + used;

    used += (copies[0] + 16) & ~(size_t)15;
    locked--;
    return block;
}

UNTRACED void free(void *block)
{
    (void)block;
}

UNTRACED void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

UNTRACED void *realloc(void *block, size_t size)
{
    return block ? memmove(malloc(size), block, size) : malloc(size);
}

TRACED static void on_fault(int number)
{
    (void)number;
    mprotect(forbidden, 1, PROT_WRITE);
}

int main(void)
{
    static char room[64 << 10];

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
    forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    static void *volatile block;

    block = malloc(10);
    free(block);
    return 0;
}
