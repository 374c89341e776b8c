/* A cache of fixed size. A coroutine runs on one thread at a time, so only the eviction of a count
   can race with its use. */
#include "recorder/piece_counts.h"

#include "common/abi/coroutine.h"
#include "os/clock.h"
#include "os/memory.h"

enum {
    WAYS = 8,
    SET_BITS = 17,
    SPAN_BITS = 8, /* a set serves so much of the heap: no more frames fit than it has ways */
};

/* A slot is a key, then ENDED, then the count; or 0. */
#define ENDED ((uint64_t)SLED_PIECE_COUNTS)
#define COUNT_MASK (ENDED - 1)
#define KEY_MASK (~(ENDED | COUNT_MASK))

static uint64_t (*sets)[WAYS];

bool piece_counts_prepare(void)
{
    if (!sets)
        sets = memory_map(sizeof *sets << SET_BITS);
    return sets != NULL;
}

/* Neighbours stay together, so that a small heap touches few pages. */
static uint64_t *set_of(uint64_t address)
{
    const uint64_t region = address >> (SPAN_BITS + SET_BITS);
    const uint64_t start = region * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS);

    return sets[(start + (address >> SPAN_BITS)) % (1U << SET_BITS)];
}

static uint64_t key_of(uint64_t address)
{
    return address / sizeof(uintptr_t) * (ENDED << 1);
}

/* The key's own slot; or else an empty one, one that has ended, or any. */
static uint64_t *find(uint64_t *set, uint64_t key, uint64_t *seen)
{
    uint64_t *ended = NULL;

    for (uint64_t *slot = set; slot < set + WAYS; slot++) {
        *seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
        /* They fill in order, and never empty. */
        if (!*seen || (*seen & KEY_MASK) == key)
            return slot;
        ended = *seen & ENDED ? slot : ended;
    }

    uint64_t *const slot = ended ? ended : set + clock_ticks() / 16 % WAYS;

    *seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return slot;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static bool replace(uint64_t *slot, uint64_t seen, uint64_t value)
{
    return __atomic_compare_exchange_n(slot, &seen, value, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
}

uint32_t piece_counts_add(uintptr_t address)
{
    const uint64_t key = key_of(address);

    for (uint64_t seen = 0;;) {
        uint64_t *const slot = find(set_of(address), key, &seen);
        const uint64_t count = ((seen & KEY_MASK) == key ? seen + 1 : clock_ticks()) & COUNT_MASK;

        if (replace(slot, seen, key | count))
            return (uint32_t)count;
    }
}

uint32_t piece_counts_end(uintptr_t address)
{
    const uint64_t key = key_of(address);
    uint64_t seen = 0;
    uint64_t *const slot = find(set_of(address), key, &seen);

    if ((seen & KEY_MASK) != key)
        return SLED_PIECE_COUNTS;
    replace(slot, seen, seen | ENDED);
    return (uint32_t)(seen & COUNT_MASK);
}
