/* With -DLIBRARY, a library whose code the processor guards by branch target identification.
   Otherwise a program that says whether it still does: before, while and after it is traced. */
#include "traced.h"

int guarded(int x);
void no_landing_pad(void);

#ifdef LIBRARY

TRACED int guarded(int x)
{
    return x + 1;
}

__asm__(".text; .globl no_landing_pad; .type no_landing_pad, %function; no_landing_pad: ret");

#else

#include "sled/sled.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static sigjmp_buf escape;

static void on_fault(int number)
{
    siglongjmp(escape, number);
}

static void try(void)
{
    int (*volatile good)(int) = guarded;
    void (*volatile bad)(void) = no_landing_pad;

    printf("%d ", good(1));
    if (sigsetjmp(escape, 1)) {
        puts("caught");
    } else {
        bad();
        puts("missed");
    }
}

int main(int argc, char **argv)
{
    signal(SIGILL, on_fault);
    try();
    if (sled_start(argv[argc - 1]) != 0)
        return 1;
    try();
    sled_stop();
    try();
    return 0;
}

#endif
