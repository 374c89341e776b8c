/* Divides each wait for a lock into shares, by the thread that it was waiting for. */
#ifndef SLED_TOOLS_BLAME_H
#define SLED_TOOLS_BLAME_H

#include "analysis/lock_waits.h"
#include "replay/traces.h"

enum share_kind {
    SHARE_HELD, /* a thread held the lock */
    /* A rwlock was released several times, by threads that were not seen to take it. The thread, if
       any, is the last of them, and had not released it before. */
    SHARE_SHARED,
    SHARE_PASSING,   /* from a release until the thread, another waiter, took the lock */
    SHARE_WOKEN,     /* up to when a thread woke the waiter */
    SHARE_RESUMING,  /* from the last release or waking until the waiter went on */
    SHARE_NO_HOLDER, /* the trace does not say who held the lock */
    SHARE_NO_WAKER,  /* nor what ended the wait */
    /* The rest are only for kinds that are not held. */
    SHARE_TIMED_OUT,
    SHARE_FAILED,
    SHARE_OPEN, /* nothing had woken the waiter when the trace ended */
};

struct share {
    enum share_kind kind;
    enum sled_lock_kind lock_kind; /* the end of a condition's wait is a wait for its mutex */
    uint64_t address;
    struct period period;

    /* These are for the kinds up to SHARE_WOKEN. */
    uint32_t tid;
    const struct trace_thread *thread; /* NULL if the trace does not have it */
    /* The thread may have held the lock for only a part of the period; or several threads gave
       signs, and this one's is only the likeliest to have reached the waiter. */
    bool is_unsure;
};

/* Whether what its thread did meanwhile may explain it. */
static inline bool share_blames_thread(const struct share *share)
{
    return share->tid && share->kind != SHARE_PASSING;
}

typedef void share_taker(void *context, const struct lock_wait *wait, const struct share *share);

/* Replays the trace, and hands over the shares of each wait in order of time. If too much happened
   during the waits to keep in memory, the shorter ones are removed from `waits` instead. */
void blame_waits(struct traces *traces, const struct trace *trace, struct lock_waits *waits,
                 share_taker *take, void *context);

#endif
