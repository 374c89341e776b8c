#include "library.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

int lib_variable;

int lib_add(int one, int other)
{
    return one + other;
}

int lib_nested(void)
{
    return getppid() >= 0;
}

int lib_nap(void)
{
    return usleep(20000);
}

int lib_swap_errno(int value)
{
    const int before = errno;

    errno = value;
    return before;
}

int lib_call(int (*callback)(void))
{
    return callback() + 1;
}

double lib_weigh(int count, ...)
{
    double sum = 0;
    va_list pairs;

    va_start(pairs, count);
    while (count--) {
        const long weight = va_arg(pairs, long);

        sum += (double)weight * va_arg(pairs, double);
    }
    va_end(pairs);
    return sum;
}

struct large lib_reverse(struct large large)
{
    struct large reversed;

    for (int i = 0; i < 40; i++)
        reversed.words[i] = large.words[39 - i];
    return reversed;
}

long double lib_halve(long double value)
{
    return value / 2;
}

int twice(int value)
{
    return 2 * value;
}

int is_twice(int (*function)(int))
{
    return function == twice;
}

int old_version(void);
int new_version(void);
__asm__(".symver old_version, lib_versioned@OLD");
__asm__(".symver new_version, lib_versioned@@NEW");

int old_version(void)
{
    return 1;
}

int new_version(void)
{
    return 2;
}
