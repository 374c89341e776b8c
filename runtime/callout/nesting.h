/* What outside code, an ITT collector or the program's own handler, holds open on one thread. An
   end names nothing, so one that is missed or out of order would shift every later one. */
#ifndef SLED_CALLOUT_NESTING_H
#define SLED_CALLOUT_NESTING_H

#include "os/cancellation.h"
#include "session/job.h"
#include "callout/reentry.h"
#include "itt/client/forward.h"
#include "sled/sled.h"

struct backend;
struct read_values;
struct thread_tasks;

/* Where calls are reported. */
struct sink {
    const struct backend *backend;
    bool shares_collector; /* annotations go to the same place */
    /* `hit` is NULL if the entry is past. False if it did not report the call. */
    bool (*begin)(struct thread_tasks *tasks, uint32_t id, const struct hit *hit);
    /* `tasks->open` no longer counts the call. */
    void (*end)(struct thread_tasks *tasks, enum sled_call_kind kind);
    /* Of the innermost call. NULL if its sessions read none. */
    void (*send_values)(const struct read_values *values);
};

/* An annotated task among the calls. */
struct annotated_task {
    struct domain *domain;
    struct name *name;
    uint32_t level; /* how many calls are open outside it */
    bool ended;     /* by the program, while calls inside it were still open */
};

struct thread_tasks {
    uint32_t open;    /* calls begun and not yet ended */
    uint32_t barrier; /* with no more calls open than this, an end must mind annotated tasks */
    int32_t untimed;  /* events to come before one is timed */
    bool muted;
    bool resumed;                     /* and calls entered while it was muted are yet to be begun */
    struct cancellation cancellation; /* to restore as the guard is dropped */
    int *error_number;
    /* While this reads 0, the sink may be called with cancellation as it is. See outlets.h. */
    const volatile uint32_t *cancellation_word;
    struct deferral deferral;
    int saved_error_number;
    uint32_t usual_modes; /* of floating point, for assembly */

    const struct sink *sink; /* of the session that the thread last joined, until it has left it */
    uint32_t replay_depth;   /* the frames above this are of calls that were deferred */
    uint32_t orphans;

    struct annotated_task *annotated;
    uint32_t annotated_count;
    uint32_t annotated_capacity;

    /* For the program's handler. */
    struct callback handler;
    uint32_t *ids;
    uint32_t id_capacity;
};

_Static_assert(sizeof(struct thread_tasks) <= THREAD_PART_SIZE, "it is a part of struct thread");

static inline struct thread_tasks *tasks_of(const struct thread *thread)
{
    return thread_part(thread, THREAD_SLOT_CALLOUT);
}

/* These call outside code, so hold the guard. */
void tasks_begin(struct thread_tasks *tasks, uint32_t id, const struct hit *hit);
void tasks_end(struct thread_tasks *tasks, enum sled_call_kind kind,
               const struct read_values *results); /* may be NULL */
void tasks_unwind(struct thread_tasks *tasks, uint64_t left_open);

/* Around the beginning of a fiber's calls. Annotated tasks stay with the thread, and go inside
   those calls so that their ends need not wait for them. */
void tasks_leave_stack(struct thread_tasks *tasks);
void tasks_enter_stack(struct thread_tasks *tasks);

/* The begin or end of an annotated task. False if there is no memory. */
bool tasks_annotate(struct thread_tasks *tasks, const struct annotation *annotation);

/* Doubles an array of `*capacity` items. NULL, leaving it as it was, if there is no memory. */
void *tasks_grow(void *items, uint32_t *capacity, size_t item_size);
void tasks_free(struct thread_tasks *tasks);

#endif
