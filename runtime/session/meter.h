/* Measures what tracing costs, and charges it to what caused it. None of this reads a clock of
   processor time as a matter of course: the kernel takes such a reading as a chance to preempt the
   thread, which may hold one of the program's locks. */
#ifndef SLED_SESSION_METER_H
#define SLED_SESSION_METER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cost {
    COST_CALLS,   /* of functions that may be dropped */
    COST_CHANGES, /* will not come again: starting, patching, and calls of what has been dropped */
    /* The budget can do nothing about the rest. */
    COST_OTHER,
    COST_WATCHED, /* by `slow`, `stuck` or `idle` */
    COST_ARGS,
    COST_UNDER,
    COST_KEEP,
    COST_LIBRARY,
    COST_ANNOTATIONS,
    COST_WATCHDOG,
    COST_SAMPLES,
    COST_SNAPSHOTS,
    COST_THREADS, /* starting and ending those that make such calls */
    COSTS,
    COST_FIRST_KEPT = COST_OTHER,
};

/* A thread's costs that are not yet charged. */
struct meter {
    uint64_t cost_ticks;   /* of its calls since its last review */
    uint64_t events;       /* since then too; these are priced at the review */
    uint64_t probed_ticks; /* their slow paths', which count only towards the advice */
    uint64_t shared_ns;    /* of its jobs, for those calls to share */
    bool needs_few;        /* its last review found little that could be dropped */
    bool is_reviewed;
    bool is_counted; /* by meter_threads */
    bool has_ended;
    bool pays_for_itself; /* by meter_charge, so its jobs are not timed */
    struct meter_job {
        uint32_t function; /* whose sled began it, or 0 */
        bool is_shared;
        bool is_sample;
        bool is_amid_settling; /* by another thread, which may have half unpatched the function */
        uint64_t exact_ticks, exact_ns; /* see meter_time_exactly */
    } job;
};

/* As a session or a forked child begins. */
void meter_start(void);

/* What so many events cost: at the least, and with the cache misses that they cause. */
uint64_t meter_least_ticks_of(uint64_t events);
uint64_t meter_ticks_of(uint64_t events);

/* So many events have come in a row in so little time. */
void meter_note_run(uint64_t events, uint64_t ticks);

/* Any thread may call this, even one with no thread-local storage. */
void meter_charge(enum cost cost, uint64_t ns);

void meter_charge_events(enum cost cost, uint64_t events);

/* Shares the thread's costs among `entries`, the functions that it has lately called. Each stands
   for `weight` calls. */
void meter_charge_calls(struct meter *meter, const uint32_t *entries, size_t count,
                        unsigned weight);

/* Makes the rest of the present job count in full, however long, as COST_CHANGES. Returns the
   thread's processor time. */
uint64_t meter_time_exactly(struct meter *meter);
void meter_end_job(struct meter *meter, uint64_t start_ticks);

/* How many have had a job and not ended. */
uint64_t meter_threads(void);

/* What has been charged and not yet taken. */
uint64_t meter_owed_ns(enum cost cost);
uint64_t meter_all_owed_ns(void);
uint64_t meter_take(enum cost cost);

/* The part of that which is a margin: events would not cost it if they found all cached. */
uint64_t meter_take_margin(enum cost cost);

enum cost meter_cost_of_calling(uint32_t id);

#endif
