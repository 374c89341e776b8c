/* Compares two sets of traces, function by function. */
#ifndef SLED_TOOLS_DIFF_H
#define SLED_TOOLS_DIFF_H

#include "analysis/tally.h"
#include "read/namesakes.h"
#include "util/table.h"

enum diff_side {
    DIFF_OLD,
    DIFF_NEW,
    DIFF_SIDES,
};

enum diff_measure {
    DIFF_TOTAL,
    DIFF_SELF,
    DIFF_MEAN,
    DIFF_P50,
    DIFF_P90,
    DIFF_P99,
    DIFF_MEASURES,
};

extern const char *const diff_measure_names[DIFF_MEASURES];

struct diff_row {
    const char *name;
    struct tally_row *sides[DIFF_SIDES]; /* NULL where it did not run */
    uint64_t values[DIFF_SIDES];         /* of the measure, or TABLE_NO_TIME */
    struct off_time off[DIFF_SIDES];     /* parts of those, if the diff has a split */
    uint32_t marks;
    bool is_bound;      /* a value is only an upper or lower bound */
    bool is_comparable; /* both values are known and exact, and neither lacks calls */
    bool fails;
};

struct diff {
    struct traces traces[DIFF_SIDES];
    enum diff_measure measure;

    ARRAY(struct diff_row) rows; /* the greatest growth in self time first */
    bool has_split;              /* both sides have waits, and the measure is no percentile */
    struct tally tallies[DIFF_SIDES];
    struct namesakes names;
};

struct diff_check {
    uint64_t growth;   /* the most that passes, in hundredths of a percent */
    uint64_t floor_ns; /* or TABLE_NO_TIME for the default */
    enum trace_state allowed;
};

/* Replays both sides, which must be open, and fills in the rest. */
void diff_compare(struct diff *diff);

/* Marks the rows that fail, explains on standard error, and returns whether the check is passed. */
bool diff_judge(struct diff *diff, const struct diff_check *check);

/* Also closes the traces. */
void diff_free(struct diff *diff);

static inline int64_t diff_self_change(const struct diff_row *row)
{
    const struct tally_row *old = row->sides[DIFF_OLD], *new = row->sides[DIFF_NEW];

    return (int64_t)((new ? new->self : 0) - (old ? old->self : 0));
}

#endif
