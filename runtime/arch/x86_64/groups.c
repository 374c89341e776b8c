/* Chooses how groups are written, since the first processors of x86-64 lack SSSE3 and popcnt. */
#include "arch/groups.h"

#include <cpuid.h>

typedef uint16_t *group_writer(uint16_t *to, const uint64_t *words, size_t count);

__attribute__((visibility("hidden"))) group_writer groups_write_ssse3;

static group_writer *choose(void)
{
    unsigned a, b, c, d;

    __cpuid(1, a, b, c, d);
    return c & bit_SSSE3 && c & bit_POPCNT ? groups_write_ssse3 : groups_write_plainly;
}

uint16_t *groups_write(uint16_t *to, const uint64_t *words, size_t count)
{
    static group_writer *chosen;
    group_writer *write = __atomic_load_n(&chosen, __ATOMIC_RELAXED);

    if (!write) {
        write = choose();
        __atomic_store_n(&chosen, write, __ATOMIC_RELAXED);
    }
    return write(to, words, count);
}
