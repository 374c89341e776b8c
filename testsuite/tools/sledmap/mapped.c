/* One function of each shape that a map describes, for sledmap's tests. */
#include <stdlib.h>

#include "traced.h"

int leaf(int value);
int tail(int value);
int split(int value);

TRACED __attribute__((sled_always)) int leaf(int value)
{
    return value * 3;
}

TRACED int tail(int value)
{
    return leaf(value + 1);
}

static TRACED __attribute__((cold)) int rare(int value)
{
    return value - 1;
}

/* The call to a cold function moves its branch to split.cold. */
TRACED int split(int value)
{
    if (value > 100)
        return rare(value) * 5;
    return value + 2;
}

int main(int argc, char **argv)
{
    (void)argv;
    return split(tail(argc)) == 8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
