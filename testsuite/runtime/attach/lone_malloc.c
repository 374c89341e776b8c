/* Spends most of its time in a malloc of its own, which aborts if two threads are in it at once. It
   prints its id, and goes on until its input ends. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Alignas(16) char heap[64 << 20];
static size_t used;
static int inside;

/* Asleep half of the time, so that an overlap does not depend on a second processor. */
void *malloc(size_t size)
{
    if (__atomic_fetch_add(&inside, 1, __ATOMIC_SEQ_CST))
        abort();
    usleep(200);

    void *block = heap + used;

    used += (size + 15) / 16 * 16;
    __atomic_fetch_sub(&inside, 1, __ATOMIC_SEQ_CST);
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
    return old ? memmove(malloc(size), old, size) : malloc(size);
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};

    dprintf(STDOUT_FILENO, "%d\n", getpid());
    while (poll(&input, 1, 0) >= 0 && !(input.revents & POLLHUP)) {
        free(malloc(1));
        usleep(200);
    }
    dprintf(STDOUT_FILENO, "goodbye\n");
    return 0;
}
