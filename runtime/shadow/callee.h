/* Tells the callee of a tail call from the next call that its caller's caller makes. */
#ifndef SLED_SHADOW_CALLEE_H
#define SLED_SHADOW_CALLEE_H

#include "shadow/stack.h"

/* Whether `entry`, which has the stack pointer of `jumper`, was reached by that call's jump. The
   registers are consulted only if the entry `is_live`: still being handled. */
bool callee_of_jump(const struct frame *jumper, const struct hit *entry, bool is_live);

/* Whether `exit`, an exit or a tail call with the stack pointer of `jumper`, can belong to that
   call's chain. Exits are patched before entries, so it may be a later call's, begun unseen. */
bool callee_can_exit(const struct frame *jumper, const struct hit *exit);

/* Sums up which untraced calls lie between the chain that ends at `last` and the frame under it. */
uintptr_t callers_fingerprint(const struct frame *last);

/* At a hit below the chain that ends at `last`: whether that is running still. `is_mapped` if the
   stack can be read from the hit up. */
bool chain_goes_on(const struct frame *last, const struct hit *hit, bool is_mapped);

/* Whether `address` lies just after a call in the function `id`. */
bool function_holds_return(uint32_t id, uintptr_t address);

#endif
