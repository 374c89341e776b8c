/* The time that was lost at each lock, and to whom. */
#ifndef SLED_TOOLS_LOCK_TALLY_H
#define SLED_TOOLS_LOCK_TALLY_H

#include "analysis/lock_waits.h"
#include "replay/traces.h"

/* One lock of one process. */
struct lock_row {
    const struct trace *trace; /* the first that has it */
    enum sled_lock_kind kind;
    uint64_t address;
    uint64_t waits, total, most;
    bool has_open_wait; /* so its times are only bounds */

    /* Each of these three has more of the time than any other. */
    struct lock_party {
        uint32_t tid;                      /* 0 if none is known */
        const struct trace_thread *thread; /* NULL if the trace does not have it */
        uint64_t time;
    } waiter, holder; /* for a kind that is not held, `holder` woke the waiters */
    uint32_t caller;  /* of the library's function; FUNCTION_UNKNOWN if none was traced */
};

struct lock_tally {
    ARRAY(struct lock_row) rows;
};

/* Replays the traces. What is cut down chooses the waits, and does not hide their holders. Free
   `rows.items` afterwards. */
void lock_tally_build(struct lock_tally *tally, struct traces *traces);

#endif
