/* Most groups have no rests, and are read with no branch that depends on them. */
#include "read/sled/compact_events.h"

#include <string.h>

typedef uint16_t __attribute__((may_alias)) number;

/* For each byte of marks: how many are set, and for each word, which of the numbers that follow is
   its own, counting from 1, or 0. */
static struct spread {
    uint8_t places[SLED_GROUP_WORDS];
    uint8_t count;
} spreads[1 << SLED_GROUP_WORDS];

static void fill_spreads(void)
{
    for (size_t marks = 0; marks < SLED_COUNT(spreads); marks++)
        for (size_t i = 0; i < SLED_GROUP_WORDS; i++)
            if (marks >> i & 1)
                spreads[marks].places[i] = ++spreads[marks].count;
}

static struct sled_compact_head head_of(const uint64_t *body)
{
    struct sled_compact_head head;

    memcpy(&head, body, sizeof head);
    return head;
}

size_t compact_events_space(const uint64_t *body, size_t size)
{
    if (size < sizeof(struct sled_compact_head))
        return 0;

    const size_t groups = ((size_t)head_of(body).words + SLED_GROUP_WORDS - 1) / SLED_GROUP_WORDS;

    return groups <= (size - sizeof(struct sled_compact_head)) / sizeof(number) / SLED_GROUP_LEAST
               ? groups * SLED_GROUP_WORDS
               : 0;
}

static uint64_t unfold(uint64_t folded, uint64_t bits)
{
    return folded * (UINT64_C(1) << 48 | 1) & bits;
}

static void add_rests(uint64_t *words, const struct spread *spread, const number *rests)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < SLED_GROUP_WORDS; i++) {
        const size_t place = spread->places[i];

        if (place)
            sum += unfold(rests[place - 1], SLED_GROUP_REST_BITS) |
                   (uint64_t)rests[spread->count + place - 1] << 16;
        words[i] += sum;
    }
}

size_t compact_events_read(uint64_t *events, const uint64_t *body, size_t size)
{
    const number *group = (const number *)body + sizeof(struct sled_compact_head) / sizeof *group;
    const number *const end = (const number *)body + size / sizeof *end;
    const uint64_t *const events_end = events + compact_events_space(body, size);
    int16_t steps[1 + SLED_GROUP_WORDS] = {0};
    uint64_t word = 0;

    if (!spreads[1].count)
        fill_spreads();
    for (; events < events_end; events += SLED_GROUP_WORDS) {
        if (group == end)
            return 0;

        const struct spread *stepping = &spreads[*group & UINT8_MAX],
                            *resting = &spreads[*group >> SLED_GROUP_WORDS];
        const ptrdiff_t length = SLED_GROUP_LEAST + stepping->count + 2 * resting->count;

        if (end - group >= SLED_GROUP_MOST)
            memcpy(steps + 1, group + SLED_GROUP_LEAST, SLED_GROUP_WORDS * sizeof *steps);
        else if (end - group >= length)
            memcpy(steps + 1, group + SLED_GROUP_LEAST, stepping->count * sizeof *steps);
        else
            return 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < SLED_GROUP_WORDS; i++) {
            word += unfold(group[1 + i], SLED_GROUP_CODE_BITS) +
                    ((uint64_t)steps[stepping->places[i]] << 32);
            events[i] = word;
        }
        if (resting->count) {
            add_rests(events, resting, group + SLED_GROUP_LEAST + stepping->count);
            word = events[SLED_GROUP_WORDS - 1];
        }
        group += length;
    }
    return (size_t)(end - group) * sizeof *end < sizeof *body ? head_of(body).words : 0;
}
