/* What a family of processes did in one interval: the differences between readings. */
#ifndef SLED_TOOLS_TOP_FIGURES_H
#define SLED_TOOLS_TOP_FIGURES_H

#include "analysis/histogram.h"
#include "sledtrace/profile_reading.h"

struct top_row {
    uint32_t function;
    uint32_t caller;    /* only in the rows by caller */
    double rate;        /* calls begun, a second */
    double self, total; /* as shares of the interval; 1 is one thread all the time */
    bool has_backlog;   /* those shares may include earlier intervals, and so are unknown */

    /* These are only in the rows by function. */
    double disputed;
    struct histogram durations; /* in nanoseconds, of the calls that ended */
    uint32_t marks;             /* as in replay/call_marks.h */
    bool is_unpatched;          /* in some of the interval, so that its figures are unknown */
    bool hides_callees;         /* one of those is, so its time is in this one's self time */
    bool is_open;               /* one call has lasted the whole interval */
    bool has_entry;             /* some call of it has begun since tracing did */
};

struct top_rows {
    ARRAY(struct top_row) all;
    struct keymap places; /* to an index, plus 1 */
};

/* A zeroed one is empty. */
struct top_figures {
    struct top_rows functions, callers;
    uint64_t interval_ns;
    size_t processes;
    char *lack; /* that of some reading, or NULL */
};

/* Adds one process. Set `interval_ns` first. */
void top_figures_add(struct top_figures *figures, const struct profile_reading *before,
                     const struct profile_reading *after);

/* NULL if the function did nothing. */
struct top_row *top_figures_row(const struct top_figures *figures, uint32_t function);
void top_figures_free(struct top_figures *figures);

#endif
