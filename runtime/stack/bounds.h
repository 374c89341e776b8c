/* Which addresses are on a thread's own stack, or on its alternate signal stack. */
#ifndef SLED_STACK_BOUNDS_H
#define SLED_STACK_BOUNDS_H

#include "stack/stack.h"

/* Notes the main thread, if it is the caller. */
void bounds_init(void);

/* A word that lies above the calling thread's stack, and does not change. */
uintptr_t bounds_anchor(void);

/* Whether the thread's stack reaches down to `sp`; if so, lowers `own->low`. `*guard` remembers
   where it ends, once that is known. */
bool bounds_extend(struct stack *own, uintptr_t *guard, uintptr_t sp);

/* Whether `sp` is on the alternate signal stack, and if so where that is. */
bool bounds_signal_stack(uintptr_t sp, uintptr_t *low, uintptr_t *high);

#endif
