/* Foreign code, such as a collector, must not be entered again from a signal handler that has
   interrupted it, nor from inside the program's own malloc. Calls made there wait in a queue. */
#ifndef SLED_HANDLERS_DEFERRED_H
#define SLED_HANDLERS_DEFERRED_H

#include "arch/context.h"
#include "base/signals.h"

struct annotation;
struct deferred_annotation;

struct deferred_hit {
    uintptr_t sp;
    uint32_t tag;
    struct deferred_annotation *annotation; /* if it is one, and not a sled */
};

struct deferred_queue {
    struct deferred_hit *hits;
    uint32_t count;
    uint32_t capacity;
};

struct deferral {
    /* While foreign code runs: a word in the caller's frame, which holds its own address inverted.
     */
    volatile uintptr_t *volatile guard;
    uintptr_t handler_sp; /* of a signal handler that is known to have interrupted it */
    uintptr_t signal_low; /* the alternate signal stack, as last seen */
    uintptr_t signal_high;
    struct hit allocator; /* the entry of the allocator that is running; sp is 0 if none is */
    struct deferred_queue queue;
};

enum verdict {
    VERDICT_DELIVER, /* the queue, and then this hit */
    VERDICT_FLUSH,   /* the queue, which ends with this hit */
    VERDICT_RECOVER, /* as DELIVER, but a handler has jumped out of the foreign code */
    VERDICT_LEAVE,   /* queued; or made by the foreign code itself, and not the program's call */
};

/* Calls that could not wait, in all threads. */
extern uint64_t deferral_losses;

/* These three need signals blocked. `mask` is the program's. */
enum verdict deferral_judge(struct deferral *deferral, const struct hit *hit, signal_mask mask);
void deferral_add_annotation(struct deferral *deferral, const struct annotation *annotation);
void deferral_free(struct deferral *deferral);

/* Whether the frame that holds the guard has been overwritten, or lies below the caller's. */
bool deferral_was_abandoned(const struct deferral *deferral);

/* Empties the queue: calls `begin` for each entry, and `end` once for each, properly nested,
   with the kind of its exit, or SLED_EVENT_NONE; and `annotate` for each annotation. */
void deferral_replay(struct deferral *deferral, void (*begin)(uint32_t function),
                     void (*end)(unsigned event_kind),
                     void (*annotate)(const struct annotation *annotation));

/* Whether a function of this name may hold the allocator's lock. */
bool deferral_is_allocator(const char *name);

#endif
