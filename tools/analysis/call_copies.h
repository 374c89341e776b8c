/* Snapshots of one process overlap, so one call may be in several, whole or in part. */
#ifndef SLED_TOOLS_CALL_COPIES_H
#define SLED_TOOLS_CALL_COPIES_H

#include "replay/traces.h"

struct call_copy {
    const struct call *call;
    const struct trace *trace;
    const struct trace_thread *thread;
    bool is_whole;
};

/* From the first to the last of a thread's whole calls in one flight recording. */
struct seen_stretch {
    const struct trace *trace;
    uint64_t start, end;
    uint32_t previous; /* the same thread's in another recording: an index, plus 1 */
};

/* Of calls that do not nest. A zeroed one is empty. */
struct seen_calls {
    ARRAY(struct seen_stretch) stretches;
    struct keymap latest; /* from a pid and a tid to an index, plus 1 */
};

/* Returns false if an earlier trace had the call whole. */
bool seen_calls_add(struct seen_calls *seen, struct call_copy copy);
void seen_calls_free(struct seen_calls *seen);

/* Whether they are one call, of which `part` is only a part. */
bool call_copy_is_part(struct call_copy part, struct call_copy other);

/* Before any replay. A call is taken from the first trace that has it whole. The earliest such has
   the most of what other threads did meanwhile, since their rings have had the least time to turn.
 */
void call_copies_order_traces(struct traces *traces);

#endif
