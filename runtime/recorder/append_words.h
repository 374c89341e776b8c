/* Appends an event of several words from the fast path, by the protocol in recorder/log/log.h. */
#ifndef SLED_RECORDER_APPEND_WORDS_H
#define SLED_RECORDER_APPEND_WORDS_H

#include "recorder/log/log.h"
#include "session/fastpath.h"

/* Whether so many words can follow the next event in the same buffer. */
static inline bool has_space_after(uint64_t cursor, uint32_t words)
{
    for (uint32_t ahead = 1; ahead <= words; ahead++)
        if (hot.events[(uint16_t)cursor + ahead] != (uint32_t)cursor + ahead)
            return false;
    return true;
}

/* The first step of an append. Until the second, any other hit takes the slow path. */
static inline bool claim_words(uint64_t cursor, uint16_t words)
{
    const uint32_t empty = (uint32_t)cursor;
    uint64_t *const slot = &hot.events[(uint16_t)cursor];

    return *slot == empty && has_space_after(cursor, words) &&
           machine_replace(slot, empty, log_claim(empty, words));
}

/* False if the slow path has revoked the claim. The cursor also moves by `step`. */
static inline bool fill_run(uint64_t cursor, uint64_t step, uint64_t head, const uint64_t *payload,
                            uint16_t words)
{
    const uint32_t empty = (uint32_t)cursor;
    uint64_t *const slot = &hot.events[(uint16_t)cursor];

    for (uint32_t i = 1; i <= words; i++)
        if (!machine_replace(slot + i, empty + i, payload[i - 1]))
            return false;
    if (!machine_replace(slot, log_claim(empty, words), head))
        return false;
    hot_move(cursor + step + 1 + words);
    return true;
}

static inline bool fill_words(uint64_t cursor, enum sled_extended_type type,
                              const uint64_t *payload, uint16_t words, uint64_t time)
{
    return fill_run(cursor, 0, sled_extended_event(type, words, time), payload, words);
}

/* Appends `count` words of several events, all or none. */
static inline bool append_run(uint64_t cursor, uint64_t step, const uint64_t *events,
                              uint16_t count, uint64_t time)
{
    return hot_is_current(time) && claim_words(cursor, count - 1) &&
           fill_run(cursor, step, events[0], events + 1, count - 1);
}

/* As hot_append, with a payload of any values. It makes no system call, and signals need not be
   blocked. If false, nothing was recorded. */
static inline bool append_words(uint64_t cursor, enum sled_extended_type type,
                                const uint64_t *payload, uint16_t words, uint64_t time)
{
    return hot_is_current(time) && claim_words(cursor, words) &&
           fill_words(cursor, type, payload, words, time);
}

#endif
