/* The process's stacks other than threads' own, ordered by address. */
#ifndef SLED_SHADOW_FIBERS_H
#define SLED_SHADOW_FIBERS_H

#include "shadow/stack.h"

/* `session` is the serial of the caller's. The first use of a later one forgets every fiber, since
   their frames have gone stale. */
void fibers_lock(uint32_t session);
void fibers_unlock(void);

/* The rest need the lock. NULL if there is no memory. */
struct stack *fibers_add(uintptr_t high);
void fibers_drop(struct stack *fiber);

/* The first fiber whose `high` is at least `address`; and the one after `fiber`. */
struct stack *fibers_from(uintptr_t address);
struct stack *fibers_after(const struct stack *fiber);

#endif
