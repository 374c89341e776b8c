/* What all the threads of a trace did with some locks, while those were waited for. */
#ifndef SLED_TOOLS_LOCK_HISTORY_H
#define SLED_TOOLS_LOCK_HISTORY_H

#include "analysis/lock_waits.h"
#include "replay/traces.h"

/* Those of one moment come in this order. */
enum lock_fact_kind {
    LOCK_RELEASED, /* or signalled */
    LOCK_TAKEN,    /* a wait for it was granted */
    LOCK_SEEN,     /* a wait for it began, and found it held */
};

struct lock_fact {
    uint64_t address, time;
    const struct trace_thread *thread; /* whose event it is */
    enum lock_fact_kind kind;
    union {
        uint32_t wakes;  /* LOCK_RELEASED: at most how many waits it ends */
        uint32_t holder; /* LOCK_SEEN: a tid */
    };
};

struct lock_history {
    ARRAY(struct lock_fact) facts; /* by address, then time */
};

/* Replays the trace. Returns false, with no facts, if they are too many to keep. */
bool lock_history_read(struct lock_history *history, struct traces *traces,
                       const struct trace *trace, const struct lock_wait *waits, size_t count);

struct lock_facts {
    const struct lock_fact *first, *end;
};

/* The facts of one lock in a period, with those at its ends. */
struct lock_facts lock_history_during(const struct lock_history *history, uint64_t address,
                                      struct period period);

#endif
