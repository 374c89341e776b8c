/* Prints, for frames of several kinds, the least distance seen from entry to a call. */
#include "traced.h"

#include <alloca.h>
#include <stdint.h>
#include <stdio.h>

static uintptr_t seen_frame;

UNTRACED static void probe(volatile void *data, ...)
{
    seen_frame = (uintptr_t)__builtin_dwarf_cfa();
    (void)data;
}

TRACED static void small(void)
{
    probe(NULL);
    NOT_A_TAIL_CALL();
}

TRACED static void large(void)
{
    char bytes[5000];

    probe(bytes);
}

TRACED static void realigned(void)
{
    _Alignas(64) char bytes[64];

    probe(bytes);
}

TRACED static void growing(void)
{
    _Alignas(64) char bytes[64];

    probe(alloca(seen_frame % 2 + 1), bytes, 2, 3, 4, 5, 6, 7);
}

TRACED __attribute__((ms_abi)) static void windows(void)
{
    _Alignas(32) char bytes[32];

    probe(bytes);
}

/* Calls the function with the stack lowered by `shift`, and measures it against the probe alone. */
#define MEASURE(function)                                      \
    UNTRACED static uintptr_t measure_##function(size_t shift) \
    {                                                          \
        probe(alloca(shift));                                  \
        uintptr_t before;                                      \
        function();                                            \
        __asm__ volatile("mov %%rsp, %0" : "=r"(before));      \
        return before - sizeof(void *) - seen_frame;           \
    }
MEASURE(small)
MEASURE(large)
MEASURE(realigned)
MEASURE(growing)
MEASURE(windows)

UNTRACED static void report(const char *name, uintptr_t (*measure)(size_t))
{
    uintptr_t least = UINTPTR_MAX;

    for (size_t shift = 16; shift <= 64; shift += 16)
        if (measure(shift) < least)
            least = measure(shift);
    printf("%s %zu\n", name, least);
}

UNTRACED int main(void)
{
    report("growing", measure_growing);
    report("large", measure_large);
    report("realigned", measure_realigned);
    report("small", measure_small);
    report("windows", measure_windows);
    return 0;
}
