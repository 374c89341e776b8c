/* Adds up the self times of calls, under keys such as paths. A zeroed one is empty. */
#ifndef SLED_TOOLS_SLOW_SUMS_H
#define SLED_TOOLS_SLOW_SUMS_H

#include "analysis/slow_calls.h"
#include "replay/call_marks.h"

#include <stdlib.h>

struct slow_sums {
    ARRAY(struct slow_part) parts; /* each has its key as its `path` */
    struct keymap parts_by_key;    /* to an index, plus 1 */
};

/* Adds one if the key has none. It stays in place until the next is added. */
static inline struct slow_part *slow_sums_part(struct slow_sums *sums, uint32_t key)
{
    uint32_t found = keymap_get(&sums->parts_by_key, key);

    if (!found) {
        *ARRAY_PUSH(&sums->parts) = (struct slow_part){.path = key};
        found = (uint32_t)sums->parts.count;
        keymap_put(&sums->parts_by_key, key, found);
    }
    return &sums->parts.items[found - 1];
}

static inline void slow_part_add(struct slow_part *sum, const struct slow_part *more)
{
    sum->calls += more->calls;
    sum->self += more->self;
    sum->marks |= more->marks;
    doubt_add(&sum->doubt, more->doubt);
    off_time_add(&sum->off, more->off);
}

static inline struct slow_part *slow_sums_add_call(struct slow_sums *sums, uint32_t key,
                                                   const struct call *call,
                                                   const struct functions *functions)
{
    struct slow_part *part = slow_sums_part(sums, key);

    part->calls += !call->origin;
    part->self += call->self;
    part->marks |= (call_lasting_marks(call) & (uint32_t)MARKS_OF_MERGED_CALLS) |
                   call_function_marks(functions, call);
    doubt_add(&part->doubt, call_doubt(call));
    off_time_add(&part->off, call_self_off(call));
    return part;
}

static inline void slow_sums_free(struct slow_sums *sums)
{
    free(sums->parts.items);
    keymap_free(&sums->parts_by_key);
}

#endif
