/* Functions that begin and end in each way that GCC has. Only those named t_* get sleds. */
#include "traced.h"

#include <stdio.h>
#include <stdlib.h>

static volatile int countdown = 5;

TRACED static int t_leaf(int x)
{
    return x + 1;
}

TRACED static void t_loop_first(volatile int *count)
{
    while (--*count > 0)
        continue;
}

TRACED static int t_tail(int x)
{
    return t_leaf(x * 2);
}

TRACED static int t_indirect_tail(int (*function)(int), int x)
{
    return x ? function(x) : 0;
}

TRACED static int t_shrink_wrapped(const int *x)
{
    if (!x)
        return 0;
    return t_leaf(*x) * t_leaf(*x + 1);
}

TRACED __attribute__((cold)) static int t_rare(int x)
{
    return -x;
}

TRACED static int t_with_cold_part(int x)
{
    if (x > 100)
        return t_rare(t_rare(x) + x * x);
    return x;
}

TRACED __attribute__((noreturn)) static void t_quit(int sum)
{
    printf("%d\n", sum);
    exit(0);
}

UNTRACED int main(void)
{
    const int three = 3;

    t_loop_first(&countdown);
    t_quit(t_tail(1) + t_indirect_tail(t_leaf, 2) + t_shrink_wrapped(NULL) +
           t_shrink_wrapped(&three) + t_with_cold_part(1) + t_with_cold_part(101));
}
