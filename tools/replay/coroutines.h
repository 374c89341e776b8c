/* Numbers the coroutines of one trace, and marks their pieces. See docs/internals/coroutines.md. */
#ifndef SLED_TOOLS_COROUTINES_H
#define SLED_TOOLS_COROUTINES_H

#include "replay/call_stack.h"

/* The latest coroutine at an address. */
struct life {
    uint32_t number, parent;
    uint32_t id;    /* of its actor, in the trace */
    uint32_t count; /* as in its latest piece's event */
    uint64_t seen;  /* when that was */
    bool has_ended, is_destroyed;
};

/* Zero all but the first three fields to begin. */
struct coroutines {
    struct trace *trace;
    uint64_t origin_ns;
    bool is_watched; /* the sink makes requests of coroutines */

    ARRAY(struct life) lives;
    struct keymap by_address; /* to an index, plus 1 */
    bool has_unmarked, has_strayed_task;
    uint64_t gaps;
};

/* Plays a COROUTINE event of two words or more. Those of all threads must come in order of time. */
void coroutines_play(struct coroutines *coroutines, struct call_stack *stack,
                     const uint64_t *payload, uint64_t now);

/* Call before playing a TASK_END. */
void coroutines_check_task_end(struct coroutines *coroutines, const struct call_stack *stack,
                               uint32_t label);

/* Adds to the trace's notices, and frees the memory. */
void coroutines_finish(struct coroutines *coroutines);

#endif
