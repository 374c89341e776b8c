/* Which addresses are on a thread's own stack, or on its alternate signal stack. */
#ifndef SLED_SHADOW_BOUNDS_H
#define SLED_SHADOW_BOUNDS_H

#include "shadow/stack.h"

/* Notes the main thread, if it is the caller. */
void bounds_init(void);

/* A word that lies above the calling thread's stack, and does not change. */
uintptr_t bounds_anchor(void);

/* Whether the thread's stack reaches down to `sp`; if so, lowers `own->low`. `*guard` remembers
   where it ends, once that is known. */
bool bounds_extend(struct stack *own, uintptr_t *guard, uintptr_t sp);

/* Whether the hit is on the alternate signal stack, and if so where that is. One that disarms
   itself is seen only at its handler's entry. */
bool bounds_signal_stack(const struct hit *hit, uintptr_t *low, uintptr_t *high);

#endif
