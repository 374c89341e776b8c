/* Finds the watched calls that are running long, and the threads that are worth sampling then. For
   the watchdog, in a job inside the session. */
#ifndef SLED_RECORDER_SAMPLES_OVERDUE_H
#define SLED_RECORDER_SAMPLES_OVERDUE_H

#include "shadow/stack.h"

#define OVERDUE_MOST_THREADS 32

struct sighted_thread {
    uint32_t number; /* in the trace */
    uint32_t tid;
    uint64_t rank;    /* when it last had an event; UINT64_MAX if it has an overdue call */
    struct frame top; /* its innermost open call, or zeros */
};

/* A call is overdue once it has taken an eighth of its limit. */
struct overdue {
    bool is_any;
    bool is_past_limit; /* one has taken all of it */
    uint64_t age_ns;    /* of the youngest */
    uint64_t limit_ns;  /* the least among them */
    uint64_t next_ns;   /* how soon another open call will be overdue, or UINT64_MAX */
    /* Those with overdue calls, and as many as fit of the lately active, which may be the cause. */
    struct sighted_thread threads[OVERDUE_MOST_THREADS];
    size_t count;
};

const struct overdue *overdue_look(void);

/* The least time in `slow` and `stuck`. */
uint64_t overdue_least_limit_ns(void);

#endif
