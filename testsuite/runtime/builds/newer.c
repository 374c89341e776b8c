/* Ways of calling that came after GCC 11. A compiler that lacks one makes an ordinary call. */
#include <stdio.h>

#include "traced.h"

#if __has_attribute(musttail)
#define MUST_TAIL __attribute__((musttail))
#else
#define MUST_TAIL
#endif
#if __has_attribute(preserve_none)
#define PRESERVE_NONE __attribute__((preserve_none))
#else
#define PRESERVE_NONE
#endif
#if __has_attribute(no_callee_saved_registers)
#define SAVES_NONE __attribute__((no_callee_saved_registers))
#else
#define SAVES_NONE
#endif

typedef PRESERVE_NONE long operation(long, long, long, long, long, long);

static operation *volatile next;

TRACED PRESERVE_NONE long halt(long a, long b, long c, long d, long e, long f)
{
    return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

TRACED PRESERVE_NONE long rotate(long a, long b, long c, long d, long e, long f)
{
    if (a == 3)
        next = halt;
    MUST_TAIL return next(b, c, d, e, f, a);
}

TRACED long leaf(long x)
{
    return x + 1;
}

TRACED SAVES_NONE long careless(long x)
{
    return leaf(x) * leaf(x + 1) + x;
}

TRACED long forwards(long x)
{
    MUST_TAIL return leaf(x);
}

int main(void)
{
    next = rotate;

    /* In a register, GCC 14 loses it across `careless`, with or without sleds. */
    const volatile long first = next(1, 2, 3, 4, 5, 6);
    const long second = careless(2);

    printf("%ld %ld %ld\n", first, second, forwards(second));
    return 0;
}
