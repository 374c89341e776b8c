/* A thread's view of its stacks. longjmp, exceptions and fibers skip exits, and nothing wraps them:
   the shadow is repaired at the next sled, here, for every mode. Call with signals blocked. */
#ifndef SLED_SHADOW_REPAIR_H
#define SLED_SHADOW_REPAIR_H

#include "shadow/stack.h"

struct shadow {
    struct stack *current;
    struct stack own;
    uintptr_t guard;  /* where the thread's stack is known to end, or 0 */
    uint32_t session; /* the serial of the one that its frames belong to */
    signal_mask mask; /* during shadow_repair */
};

/* What happened since the last sled, in this order. */
struct repair {
    uint32_t abandoned;                 /* calls left on the stack that was current */
    const struct frame *last_abandoned; /* if they were a signal handler's */
    bool switched;                      /* another stack is now current */
    uint32_t unwound; /* calls left on the stack that is now current, and already cut from it */
    bool orphan;      /* the hit is an exit that has no frame, and must be ignored */
};

bool shadow_init(struct shadow *shadow);

/* Afterwards an entry can be pushed, and an exit's frame is the top. False if out of memory.
   `mask` is the program's. */
bool shadow_repair(struct shadow *shadow, const struct hit *hit, signal_mask mask,
                   struct repair *repair);

/* Returns to the thread's own stack and closes all its calls. */
void shadow_clear(struct shadow *shadow, struct repair *repair);

/* Forgets the calls of an earlier session, given the serial of the new one. */
void shadow_join(struct shadow *shadow, uint32_t session);

#endif
