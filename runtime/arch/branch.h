/* What each target supplies to read the program's jumps and calls. A tail call and a new call from
   the same place leave the stack alike, so only the code can tell them apart. */
#ifndef SLED_ARCH_BRANCH_H
#define SLED_ARCH_BRANCH_H

#include "arch/context.h"

enum {
    BRANCH_LONGEST_CALL = 8,
    BRANCH_LONGEST_STUB = 24,
};

/* At a tail sled that is still being handled: where the jump will go, or 0 if there is no telling.
   It reads what the jump is about to, and so faults only if that would. */
uintptr_t branch_jump_target(const struct hit *tail);

/* At an entry that is still being handled: where the instruction before its return address would
   call, with the registers as they now are. Code cannot be read backwards, so this gives each
   possibility, 0 for one that cannot be worked out, and returns how many there are. */
size_t branch_call_targets(const struct hit *entry, uintptr_t targets[BRANCH_LONGEST_CALL]);

/* Where code goes on that only passes a call along, such as a PLT entry or a C++ thunk. */
struct forwarding {
    uintptr_t address; /* 0 if the code is anything else */
    bool is_slot;      /* `address` is that of a word that holds the target */
};

struct forwarding branch_forwarding(uintptr_t code);

/* Likewise for the jump at `code`, if where it goes depends on no register. */
struct forwarding branch_fixed_jump(uintptr_t code);

/* At a hit that is still being handled: whether the call that was entered at `sp` is running still,
   whichever function it has jumped to. `is_mapped` if the stack can be read from the hit up to
   there. */
bool branch_return_is_pending(const struct hit *hit, uintptr_t sp, uintptr_t return_address,
                              bool is_mapped);

/* Likewise for the hit of a library call's wrapper, which has saved no registers but its frame
   record. */
bool branch_return_is_pending_at_wrapper(const struct hit *hit, uintptr_t sp,
                                         uintptr_t return_address, bool is_mapped);

#endif
