/* What a command is asked to keep of its traces. replay/cutter.h applies it to calls. */
#ifndef SLED_TOOLS_FILTER_H
#define SLED_TOOLS_FILTER_H

#include "read/functions.h"

/* The levels of calls: one that is not under a chosen function, and one that is but is hidden, as
   are its callers there. Each call that is not hidden adds 1. */
#define FILTER_OUTSIDE 0
#define FILTER_INSIDE 1
#define FILTER_ANY_DEPTH (UINT32_MAX - 2)

struct filter {
    const char *threads; /* tids and globs, or NULL for all */
    const char *under;   /* globs, or NULL */
    uint64_t from, to;   /* `to` is just past the range */
    uint64_t min_time;
    uint32_t depth;
    const char *hide, *through, *source; /* globs, or NULL */
    bool is_one_side; /* of a comparison, so a function to hide may be only on the other */

    /* Each has an item for each function, or is NULL without its options. */
    bool *is_root, *is_hidden, *is_through;
    size_t function_count;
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

static inline bool filter_changes_paths(const struct filter *filter)
{
    return filter->hide || filter->through || filter->source;
}

static inline bool filter_cuts(const struct filter *filter)
{
    return filter_needs_calls(filter) || filter->under || filter->depth != FILTER_ANY_DEPTH ||
           filter_changes_paths(filter);
}

static inline bool filter_hides(const struct filter *filter, uint32_t function)
{
    return filter->is_hidden && filter->is_hidden[function];
}

/* Whether all that happens in a call of it is on a path that --through keeps. */
static inline bool filter_opens_path(const struct filter *filter, uint32_t function)
{
    return !filter->is_through || filter->is_through[function];
}

/* The level of a call from its caller's, which is FILTER_OUTSIDE if it has none. */
static inline uint32_t filter_level(const struct filter *filter, uint32_t caller, uint32_t function,
                                    bool is_hidden)
{
    if (caller == FILTER_OUTSIDE && filter->under && !filter->is_root[function])
        return FILTER_OUTSIDE;
    if (caller == FILTER_OUTSIDE)
        caller = FILTER_INSIDE;
    return caller + (!is_hidden && caller - FILTER_INSIDE <= filter->depth);
}

static inline bool filter_is_too_deep(const struct filter *filter, uint32_t level)
{
    return level > FILTER_INSIDE + filter->depth;
}

/* For a call that is not hidden. */
static inline bool filter_keeps_level(const struct filter *filter, uint32_t level)
{
    return level != FILTER_OUTSIDE && !filter_is_too_deep(filter, level);
}

/* Turns its globs into choices, and ends the tool with a message if a list matches nothing. Called
   again, it only makes room for new functions. */
void filter_choose(struct filter *filter, struct functions *functions);
void filter_free(struct filter *filter);

/* The name, and then the options that change paths. The caller frees it. */
char *filter_title(const struct filter *filter, const char *name);

/* What it does to the figures, as a sentence; only if it changes paths. The caller frees it. */
char *filter_describe_paths(const struct filter *filter, bool has_profile);

#endif
