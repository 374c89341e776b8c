/* Adds calls up into rows: one for each function, or for each thread, module or caller too. */
#ifndef SLED_TOOLS_TALLY_H
#define SLED_TOOLS_TALLY_H

#include "analysis/histogram.h"
#include "replay/traces.h"

#define TALLY_NO_CALLER UINT32_MAX

/* A zeroed one asks for a row for each function. */
struct tally_grouping {
    bool by_thread;
    /* For each function, the one whose row it shares; or NULL. */
    const uint32_t *stand_ins;
    bool omits_spans;
    /* With either, rows are by caller too, and only for calls of the first or by the second. Each
       has an item for each function. */
    const bool *callers_of, *callees_of;
};

struct tally_row {
    struct histogram durations;
    uint64_t calls, self;
    uint64_t total;                /* of the calls that are not inside another of this row */
    struct off_time off, self_off; /* parts of `total` and of `self` */
    ARRAY(uint64_t) cut_durations; /* of calls whose ends are missing, until tally_close_row */
    uint64_t unfinished;           /* how many of the durations are those */
    uint64_t unwinding;            /* how much of the time of its unwound calls is disputed */
    struct self_doubt doubt;
    uint32_t marks; /* tally_build adds those of the doubt */
    uint32_t function;
    uint32_t caller;
    uint32_t pid;                      /* these two only by thread */
    const struct trace_thread *thread; /* the one on which its calls began */
    /* These two only by value. With neither, its trace did not record that value. */
    struct value_list *value; /* of one item */
    bool is_rest;             /* it has all the values that have no row */
};

struct tally {
    ARRAY(struct tally_row) rows; /* only of what ran */
};

static inline bool tally_is_by_caller(const struct tally_grouping *grouping)
{
    return grouping->callers_of || grouping->callees_of;
}

/* About half of a call's cost falls in its own self time, so under the whole cost, most of that
   time is tracing's. */
static inline bool tally_is_mostly_tracing(const struct tally_row *row,
                                           const struct functions *functions, uint64_t call_cost)
{
    return row->calls && row->self / row->calls < call_cost &&
           functions->all.items[row->function].binary;
}

/* Replays the traces. Profiles have no threads, and no durations by caller. */
void tally_build(struct tally *tally, struct traces *traces, const struct tally_grouping *grouping);
void tally_free(struct tally *tally);

/* For a sink that keeps rows of its own. A nested call lies inside another of its row. */
void tally_add_call(struct tally_row *row, const struct call *call, bool is_nested);
void tally_add_path(struct tally_row *row, const struct call_path *path, bool is_nested);
bool tally_takes_span(const struct functions *functions, const struct annotation *annotation);
void tally_add_span(struct tally_row *row, const struct annotation *annotation);

/* After its last call: settles its durations. */
void tally_close_row(struct tally_row *row);

static inline bool tally_row_ran(const struct tally_row *row)
{
    return row->calls || row->durations.count || row->total;
}

/* Closes it and settles its marks. Returns whether it ran. */
bool tally_settle_row(struct tally_row *row);

/* After the last call of all: settles each row, and drops it if it is empty. */
void tally_keep_what_ran(struct tally *tally);

#endif
