/* Outside code, such as a collector, must not be entered again from a signal handler that has
   interrupted it, nor from inside the program's own malloc. Calls made there wait in a queue. */
#ifndef SLED_CALLOUT_REENTRY_H
#define SLED_CALLOUT_REENTRY_H

#include "os/signals.h"
#include "shadow/stack.h"

struct annotation;
struct deferred_annotation;
struct deferred_block;
struct deferred_values;

/* Blocks never move, so a handler that interrupts an append can make its own. */
struct deferred_queue {
    struct deferred_block *first; /* NULL while nothing waits */
    struct deferred_block *last;
    uint32_t block_count;
};

/* A hit that has waited, and so can no longer be asked about its registers; or an annotation. */
struct deferred_hit {
    struct hit hit;
    union {
        uintptr_t target;                       /* of a tail call */
        struct deferred_values *values;         /* of an entry or an exit; may be NULL */
        struct deferred_annotation *annotation; /* if the hit's sp is 0 */
    };
};

struct deferral {
    struct deferred_queue queue;
    /* While outside code runs: a word in the caller's frame, which holds GUARD_MARK. */
    volatile uintptr_t *volatile guard;
    uintptr_t handler_sp; /* hits from here down are a signal handler's, which has interrupted it */
    bool handler_has_sleds;
    uintptr_t signal_low; /* the alternate signal stack, as last seen */
    uintptr_t signal_high;
    uintptr_t searched_low; /* stack that has been searched for a signal's frame, so can be read */
    uintptr_t searched_high;
    struct frame allocator; /* the call of the allocator that is running; sp is 0 if none is */
};

enum verdict {
    VERDICT_DELIVER, /* the queue, and then this hit */
    VERDICT_FLUSH,   /* the queue, which ends with this hit */
    VERDICT_RESTART, /* the queue; and then judge this hit again */
    VERDICT_RECOVER, /* as DELIVER, but a handler has jumped out of the outside code */
    VERDICT_LEAVE,   /* queued; or made by the outside code itself, and not the program's call */
};

/* Calls that could not wait, in all threads. */
extern uint64_t deferral_losses;

/* Whether the hit is plainly a call that the outside code itself has made, which is not reported.
   This makes no system call. */
bool deferral_is_own_call(const struct deferral *deferral, const struct hit *hit);

/* Queues a hit that plainly belongs with those before it, with no system call: a signal handler
   that outlasts its timer's period never lets the program go on. False if it has to be judged.
   `floor` is as stack_floor. */
bool deferral_add_quickly(struct deferral *deferral, const struct hit *hit, uintptr_t floor);

/* These three need signals blocked. `mask` is the program's. */
enum verdict deferral_judge(struct deferral *deferral, const struct hit *hit, signal_mask mask);
void deferral_add_annotation(struct deferral *deferral, const struct annotation *annotation);
void deferral_free(struct deferral *deferral);

/* Whether the frame that holds the guard has been overwritten, or lies below the caller's. */
bool deferral_was_abandoned(const struct deferral *deferral);

/* Empties the queue, passing on what it holds in order. */
void deferral_replay(struct deferral *deferral, void (*report)(const struct deferred_hit *hit),
                     void (*annotate)(const struct annotation *annotation));

/* Whether a function of this name may hold the allocator's lock. */
bool deferral_is_allocator(const char *name);

#endif
