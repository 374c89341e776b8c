/* The stream of calls that every report and export consumes. Times are nanoseconds since the
   earliest of the traces began. */
#ifndef SLED_TOOLS_CALLS_H
#define SLED_TOOLS_CALLS_H

#include "lib/trace.h"

/* A thread's own stack, or a fiber. The calls of one track nest; tracks may take turns. */
struct track {
    const struct trace *trace;
    const struct trace_thread *thread; /* for a fiber, the latest to run it */
    uint32_t fiber;                    /* 0 for a thread's own stack */
    uint32_t number;                   /* from 1, across all the traces */
    uint32_t tag;                      /* 0 until the consumer sets it */
};

enum call_ending {
    CALL_RETURNED,
    CALL_TAIL,       /* it left by a tail call */
    CALL_UNWOUND,    /* by longjmp, an exception or the end of its thread */
    CALL_UNPATCHED,  /* its exit was unpatched before it returned */
    CALL_UNFINISHED, /* it was open at the end of the trace */
    CALL_LOST,       /* it was open where events are missing */
};

struct call {
    uint32_t function; /* an index in struct functions */
    uint32_t depth;    /* from 0 */
    uint32_t tag;   /* the consumer's: set it on entering, read it in the callees and on leaving */
    bool inherited; /* its entry is not in the trace: it has time, but is not counted as a call */
    bool recursive; /* the same function is open further out on this track */
    uint64_t start;

    /* These are set on leaving. */
    enum call_ending ending;
    uint64_t end;
    uint64_t total; /* from start to end, less the time that the track was parked */
    uint64_t self;  /* that, less the totals of its callees */
};

/* Make this the first member of a consumer's state. Either function may be NULL. */
struct call_sink {
    /* `caller` is NULL at depth 0. */
    void (*enter)(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller);
    void (*leave)(struct call_sink *sink, struct track *track, const struct call *call);
};

#endif
