/* Fills many buffers with calls that do nothing, inside one that outlasts a min_time of 1 ms. */
#include "traced.h"

#include <unistd.h>

TRACED void step(void)
{
    __asm__ volatile("");
}

TRACED void steps(void)
{
    for (int i = 0; i < 100000; i++)
        step();
    usleep(2000);
    NOT_A_TAIL_CALL();
}

int main(void)
{
    steps();
    return 0;
}
