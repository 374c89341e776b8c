/* With no vector register: writing to one would clear the rest of SVE's, which may be live. */
#include "arch/groups.h"

uint16_t *groups_write(uint16_t *to, const uint64_t *words, size_t count)
{
    return groups_write_plainly(to, words, count);
}
