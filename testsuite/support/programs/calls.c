/* Calls known by construction: main calls parse N times, and each parse calls next twice. */
#include "traced.h"

#include <stdio.h>
#include <stdlib.h>

TRACED static int next(int x)
{
    return x + 1;
}

TRACED static int parse(int x)
{
    return next(next(x)) + 1;
}

TRACED static int finish(int x)
{
    return x * 2;
}

TRACED static int forward(int x)
{
    return finish(x);
}

int main(int argc, char **argv)
{
    const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 3;
    int sum = 0;

    for (long i = 0; i < count; i++)
        sum = parse(sum);
    printf("%d\n", forward(sum));
    return 0;
}
