/* Functions that lie far apart: GAP_1 and GAP_2 bytes of other code come between them, and DATA
   bytes of variables after them. Keep their order. */
#include "traced.h"

#include <stdio.h>

#define TEXT(value) #value
#define GAP(name, size) \
    __asm__(".section .text." #name ", \"ax\"; .skip 4 + " TEXT(size) "; .text");

char variables[DATA + 1];

TRACED static int low(int x)
{
    return x + 1;
}

GAP(first_gap, GAP_1)

TRACED static int middle(int x)
{
    return x + 2;
}

GAP(second_gap, GAP_2)

TRACED static int high(int x)
{
    return x + 3;
}

UNTRACED __attribute__((cold)) static int rarely(int x)
{
    return x + 4;
}

/* If the compiler splits it, its tail call comes before all the other code. */
TRACED static int split(int x)
{
    return x == 6 ? rarely(x) : x + 5;
}

static int (*volatile functions[])(int) = {low, middle, high, split, split};

UNTRACED int main(void)
{
    int sum = 0;

    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        sum = functions[i](sum);
    printf("%d\n", sum);
    return 0;
}
