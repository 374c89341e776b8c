/* What each target supplies to run C on behalf of a sled, and to recognise frames. */
#ifndef SLED_ARCH_CONTEXT_H
#define SLED_ARCH_CONTEXT_H

#include "os/signals.h"
#include "common/abi/event.h"

/* One pass through a patched sled, as a trampoline hands it to C. Until that returns, the hit is
   "still being handled", and hit_register in the processor's registers.h can read its registers. */
struct hit {
    /* The stack pointer at the function's entry; at a landing, as a callee would find it. */
    uintptr_t sp;
    uint32_t tag;        /* event kind and function id; a landing has the kind SLED_EVENT_NONE */
    uint32_t frame_size; /* at an entry: callees' `sp` is at least this far below */
    uintptr_t return_address;
};

static inline unsigned hit_kind(const struct hit *hit)
{
    return hit->tag >> SLED_EVENT_VALUE_BITS;
}

static inline bool hit_is_exit(const struct hit *hit)
{
    return hit_kind(hit) == SLED_EVENT_EXIT || hit_kind(hit) == SLED_EVENT_TAIL;
}

static inline uint32_t hit_function(const struct hit *hit)
{
    return hit->tag & SLED_EVENT_VALUE_MASK;
}

typedef void context_job(void *argument);

void context_init(void);

/* Runs `job` on the stack that ends at `top`. Backtraces lead back to the caller. */
void context_call_on_stack(context_job *job, void *argument, void *top);

/* Runs `job` on a new thread that libc does not know of, with the caller's signal mask and thread
   pointer, so it must use no thread-local storage. `*tid` is set until it has ended, and then woken
   as a shared futex. Returns minus the error on failure. */
long context_spawn(context_job *job, void *stack_top, uint32_t *tid);

/* Runs `job`, and then restores all vector, mask and floating-point state. */
void context_call_preserving(context_job *job, void *argument);

/* Copies the low 8 bytes of each of the TARGET_VECTORS vector registers. The runtime leaves those
   alone, so until outside code runs they are as they were at the sled. */
void context_copy_vectors(uint64_t *words);

/* Whether the call that began with `entry`, or one that it left for by a tail call, has yet to
   return at `hit`. */
bool context_call_goes_on(const struct hit *entry, const struct hit *hit);

/* Whether a signal's frame, above `sp`, shows that the call that began with `entry` was interrupted
   while its return address was not in its slot. */
bool context_is_interrupted(const struct hit *entry, uintptr_t sp);

/* Whether `hit` starts a fiber at the very top of the variables of the call that began with
   `entry`, and so has its `sp`, as the next call would if that one had been jumped out of. */
bool context_starts_within(const struct hit *entry, const struct hit *hit);

enum caller {
    CALLER_ORDINARY,
    CALLER_SIGNAL,    /* the function is a signal handler */
    CALLER_NEW_STACK, /* the function is the first of a fiber */
};

enum caller context_caller(uintptr_t return_address);

/* For a signal handler that was entered at `sp`: the alternate stack as it was at delivery. */
stack_t context_signal_stack(uintptr_t sp);

/* Whether the stack between `low` and `high` holds the frame of a signal that is being handled,
   given the thread's present signal mask. */
bool context_holds_signal_frame(uintptr_t low, uintptr_t high, signal_mask mask);

#endif
