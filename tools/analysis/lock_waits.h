/* Waits for locks, which here include condition variables, semaphores, futexes and barriers. */
#ifndef SLED_TOOLS_LOCK_WAITS_H
#define SLED_TOOLS_LOCK_WAITS_H

#include "analysis/period_index.h"
#include "replay/calls.h"

enum lock_wait_result {
    LOCK_WAIT_GRANTED,
    LOCK_WAIT_TIMED_OUT,
    LOCK_WAIT_FAILED, /* or it was interrupted, or its thread was cancelled */
    LOCK_WAIT_OPEN,   /* its end is not in the trace */
};

struct lock_wait {
    struct lock_use lock;
    struct period period;
    const struct trace *trace;
    const struct trace_thread *thread;
    uint32_t fiber;
    enum lock_wait_result result;
    bool was_asleep; /* false if most of it is known to have been spent otherwise */
    uint32_t tag;    /* the consumer's */
};

/* The longest of the waits that were added. A zeroed one is empty; free `items`. */
struct lock_waits {
    struct lock_wait *items;
    size_t count, capacity;
    uint64_t least; /* shorter ones are no longer kept */
};

/* Whether threads hold it. The other kinds are waited for until some thread gives a sign. */
static inline bool lock_kind_is_held(enum sled_lock_kind kind)
{
    return kind == SLED_LOCK_MUTEX || kind == SLED_LOCK_RWLOCK;
}

/* For a sink's `leave`. Returns false if the call waited for no lock. */
bool lock_wait_of(struct lock_wait *wait, const struct track *track, const struct call *call);

void lock_waits_add(struct lock_waits *waits, const struct lock_wait *wait);
void lock_waits_sort_longest_first(struct lock_waits *waits);

#endif
