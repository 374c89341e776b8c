/* The calls inside one call, in a bounded number of bars. A zeroed one is empty. */
#ifndef SLED_TOOLS_TIMELINE_H
#define SLED_TOOLS_TIMELINE_H

#include "replay/off_time.h"
#include "util/xalloc.h"

#include <stdbool.h>
#include <stdint.h>

#define TIMELINE_LEVELS 32

/* The row of a bar whose calls are of several functions. */
#define TIMELINE_MIXED UINT32_MAX

/* A call, or a run of short ones with the same caller. */
struct timeline_bar {
    uint64_t start, end;
    uint64_t total, calls;
    struct off_time off; /* part of `total` */
    const char *detail;  /* what a library's call was for, or NULL */
    uint32_t row, marks;
    uint8_t level;   /* from 1 */
    bool has_folded; /* its callees have no bars */
};

struct timeline {
    ARRAY(struct timeline_bar) bars; /* in the order that they end */
    uint64_t grain;                  /* calls that are shorter are merged, and lose their callees */
    bool is_cut;                     /* there are calls below the last level */
};

void timeline_add(struct timeline *timeline, const struct timeline_bar *bar);

#endif
