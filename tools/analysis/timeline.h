/* The calls inside one call, in a bounded number of bars. A zeroed one is empty. */
#ifndef SLED_TOOLS_TIMELINE_H
#define SLED_TOOLS_TIMELINE_H

#include "replay/call_marks.h"
#include "util/xalloc.h"

#include <stdbool.h>
#include <stdint.h>

#define TIMELINE_LEVELS 32

/* In place of a function: a time in which the track did not run. page/bars.js has their names. */
#define TIMELINE_FIRST_GAP (UINT32_MAX - 5)
#define TIMELINE_WAITING TIMELINE_FIRST_GAP
#define TIMELINE_PREEMPTED (TIMELINE_FIRST_GAP + 1)
#define TIMELINE_UNCLASSIFIED (TIMELINE_FIRST_GAP + 2)
#define TIMELINE_PARKED (TIMELINE_FIRST_GAP + 3)
#define TIMELINE_STALLED (TIMELINE_FIRST_GAP + 4)
/* Likewise: several functions, or kinds of gap. */
#define TIMELINE_MIXED UINT32_MAX

/* A call, a gap, or a run of short ones with the same caller. */
struct timeline_bar {
    uint64_t start, end;
    uint64_t total, calls;
    struct off_time off; /* part of `total` */
    const char *detail;  /* what a library's call was for, or NULL */
    uint32_t function, marks;
    uint8_t level; /* from 1 */
    bool is_run;
    bool has_folded; /* its callees have no bars */
};

struct timeline {
    ARRAY(struct timeline_bar) bars; /* in the order that they end */
    uint64_t grain;                  /* calls that are shorter are merged, and lose their callees */
    bool is_cut;                     /* there are calls below the last level */
};

static inline struct timeline_bar timeline_bar_of(const struct call *call,
                                                  const struct functions *functions)
{
    return (struct timeline_bar){.start = call->start,
                                 .end = call->end,
                                 .total = call->total,
                                 .calls = !(call->origin & CALL_SAMPLED),
                                 .off = call_off(call),
                                 .function = call->function,
                                 .marks = call_marks(call) | call_function_marks(functions, call)};
}

struct timeline_bar timeline_bar_of_stretch(const struct off_stretch *stretch);
struct timeline_bar timeline_bar_of_park(uint64_t start, uint64_t end, enum wait_reason reason);

/* Only a call that is wide enough to see in so long a timeline does, which bounds the memory. */
static inline bool timeline_wants_detail(const struct call *call, uint64_t length)
{
    return call_libcall(call) && call->total > length / 200;
}

/* For a bar's `detail`. */
const char *timeline_detail(struct string_pool *texts, const struct call *call);

/* Puts the bar at that level. Returns false if that is below the last. */
bool timeline_add(struct timeline *timeline, const struct timeline_bar *bar, size_t level,
                  bool has_callees);

#endif
