/* A time's parts as tables and exports give them. */
#ifndef SLED_TOOLS_SPLIT_H
#define SLED_TOOLS_SPLIT_H

#include "replay/off_time.h"
#include "util/table.h"

enum split_part {
    SPLIT_RUNNING,
    SPLIT_WAITING,
    SPLIT_PREEMPTED,
    SPLIT_UNCLASSIFIED,
    SPLIT_PARTS,
};

/* For people, all four parts add up to `time`. */
static inline uint64_t split_shown(uint64_t time, struct off_time off, enum split_part part)
{
    return (const uint64_t[]){running_time(time, off), off.waiting, off.preempted,
                              off.unknown}[part];
}

/* For programs, the first three do. What is unclassified then counts as waiting, since a thread
   with no events is most often blocked, and the fourth says how much of that is only presumed. */
static inline uint64_t split_keyed(uint64_t time, struct off_time off, enum split_part part)
{
    return split_shown(time, off, part) + (part == SPLIT_WAITING ? off.unknown : 0);
}

static inline const char *split_heading(enum split_part part)
{
    return (const char *const[]){"running", "waiting", "preempted", "unclassified"}[part];
}

static inline const char *split_key(enum split_part part)
{
    return (const char *const[]){"running_ns", "waiting_ns", "preempted_ns",
                                 "unclassified_ns"}[part];
}

static inline uint64_t split_cell(uint64_t time, struct off_time off, enum split_part part,
                                  enum table_format format)
{
    return (format == TABLE_TEXT ? split_shown : split_keyed)(time, off, part);
}

/* How many of the parts a table has. Only JSON has the last when it is too small to matter. */
static inline unsigned split_count(bool has_waits, bool has_unknown, enum table_format format)
{
    if (!has_waits)
        return 0;
    return has_unknown || format == TABLE_JSON ? SPLIT_PARTS : SPLIT_UNCLASSIFIED;
}

#endif
