/* What a command is asked to keep of its traces. replay/cutter.h applies it to calls. */
#ifndef SLED_TOOLS_FILTER_H
#define SLED_TOOLS_FILTER_H

#include "read/functions.h"

/* The level of a call that is not under a chosen function. Kept calls have levels from 1. */
#define FILTER_OUTSIDE 0
#define FILTER_ANY_DEPTH (UINT32_MAX - 1)

struct filter {
    const char *threads; /* tids and globs, or NULL for all */
    const char *under;   /* globs, or NULL */
    uint64_t from, to;   /* `to` is just past the range */
    uint64_t min_time;
    uint32_t depth;
    bool *is_root; /* with `under`: an item for each function */
};

#define FILTER_KEEPING_ALL                          \
    {                                               \
        .to = UINT64_MAX, .depth = FILTER_ANY_DEPTH \
    }

/* Whether it asks for more than the call paths of a profile can tell. */
static inline bool filter_needs_calls(const struct filter *filter)
{
    return filter->threads || filter->from || filter->to != UINT64_MAX || filter->min_time;
}

static inline bool filter_cuts(const struct filter *filter)
{
    return filter_needs_calls(filter) || filter->under || filter->depth != FILTER_ANY_DEPTH;
}

/* The level of a call from its caller's, which is FILTER_OUTSIDE if it has none. */
static inline uint32_t filter_level(const struct filter *filter, uint32_t caller, uint32_t function)
{
    if (caller == FILTER_OUTSIDE)
        return !filter->under || filter->is_root[function];
    return caller + (caller <= filter->depth);
}

static inline bool filter_keeps_level(const struct filter *filter, uint32_t level)
{
    return level != FILTER_OUTSIDE && level <= filter->depth;
}

#endif
