/* Skips two frames, then calls a function with a larger frame than either. */
#include "traced.h"

#include <setjmp.h>

static jmp_buf target;

TRACED static void inner(void)
{
    longjmp(target, 1);
}

TRACED static void outer(void)
{
    inner();
    NOT_A_TAIL_CALL();
}

TRACED static void leaf(volatile char *bytes)
{
    bytes[0] = 1;
}

TRACED static void after(void)
{
    volatile char bytes[4096];

    leaf(bytes);
    NOT_A_TAIL_CALL();
}

int main(void)
{
    if (!setjmp(target))
        outer();
    after();
    return 0;
}
