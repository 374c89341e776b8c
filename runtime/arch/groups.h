/* Writes groups of compact events as fast as the processor can. */
#ifndef SLED_ARCH_GROUPS_H
#define SLED_ARCH_GROUPS_H

#include "common/abi/compact.h"

/* As sled_group_write for `count` groups in a row, which is not 0. They follow `words[-1]`. */
uint16_t *groups_write(uint16_t *to, const uint64_t *words, size_t count);

static inline uint16_t *groups_write_plainly(uint16_t *to, const uint64_t *words, size_t count)
{
    for (; count; count--, words += SLED_GROUP_WORDS)
        to = sled_group_write(to, words, words[-1]);
    return to;
}

#endif
