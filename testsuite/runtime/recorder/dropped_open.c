/* Usage: dropped_open [buried]. The budget drops `reply` and `append` while they are open. Later
   calls of them, from the same place, still reach a traced function. All the sleeping is
   `handle`'s. With an argument, a traced callee of theirs is open too at the drop. */
#include <stdbool.h>
#include <unistd.h>

#define APART __attribute__((noipa))
/* Keeps the call before it from being a tail call. */
#define STAY() __asm__ volatile("")

enum work {
    NOTHING,
    FLOOD,
    FLOOD_BURIED,
    GROW,
};

static void reply(enum work work);

APART static void grow(void)
{
    STAY();
}

static inline __attribute__((always_inline)) void flood(void)
{
    for (int i = 0; i < 1000000; i++)
        reply(NOTHING);
}

APART static void bury(void)
{
    flood();
    STAY();
}

APART static void append(enum work work)
{
    if (work == FLOOD)
        flood();
    if (work == FLOOD_BURIED)
        bury();
    if (work == GROW)
        grow();
    STAY();
}

APART static void reply(enum work work)
{
    append(work);
    STAY();
}

APART static void handle(bool is_buried)
{
    for (volatile int round = 0; round < 4; round++) {
        reply(round ? GROW : is_buried ? FLOOD_BURIED : FLOOD);
        usleep(10000);
    }
    STAY();
}

int main(int argc, char **argv)
{
    (void)argv;
    handle(argc > 1);
    return 0;
}
