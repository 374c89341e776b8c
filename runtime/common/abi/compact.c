/* Writes a group of compact events, on any processor. */
#include "common/abi/compact.h"

static uint64_t less_step(uint64_t difference)
{
    return difference - ((uint64_t)(int16_t)(difference >> 32) << 32);
}

static uint16_t fold(uint64_t bits)
{
    return (uint16_t)(bits | bits >> 48);
}

static __attribute__((noinline)) uint16_t *write_rests(uint16_t *group, uint16_t *to,
                                                       const uint64_t *words, uint64_t previous)
{
    uint16_t middles[SLED_GROUP_WORDS];
    size_t count = 0;

    for (size_t i = 0; i < SLED_GROUP_WORDS; previous = words[i++]) {
        const uint64_t parts = less_step(words[i] - previous);

        if (parts & ~SLED_GROUP_CODE_BITS) {
            group[0] |= (uint16_t)(1U << (SLED_GROUP_WORDS + i));
            *to++ = fold(parts & SLED_GROUP_REST_BITS);
            middles[count++] = (uint16_t)(parts >> 16);
        }
    }
    for (size_t i = 0; i < count; i++)
        *to++ = middles[i];
    return to;
}

uint16_t *sled_group_write(uint16_t *to, const uint64_t *words, uint64_t previous)
{
    uint16_t *end = to + SLED_GROUP_LEAST;
    uint64_t all = 0, last = previous;
    unsigned marks = 0;

#pragma GCC unroll 8
    for (size_t i = 0; i < SLED_GROUP_WORDS; i++) {
        const uint64_t word = words[i], parts = less_step(word - last);
        const uint16_t step = (uint16_t)((word - last) >> 32);

        to[1 + i] = fold(parts & SLED_GROUP_CODE_BITS);
        *end = step;
        end += step != 0;
        marks |= (unsigned)(step != 0) << i;
        all |= parts;
        last = word;
    }
    to[0] = (uint16_t)marks;
    return all & ~SLED_GROUP_CODE_BITS ? write_rests(to, end, words, previous) : end;
}
