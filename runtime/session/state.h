/* What the present session is, for any code to read. Only session.c changes it.

   A session is one stretch of tracing, and a process has at most one at a time:

       IDLE, GIVEN_UP --start--> TRACING --stop, or exit--------> IDLE
                                  |    \--a failure, or a limit--> GIVEN_UP
                                  \--its trace ends--> FAILING --any end--> GIVEN_UP

   The state changes under LOCK_CONTROL. Code that holds no lock reads `backend` instead, which is
   set in TRACING and FAILING only. */
#ifndef SLED_SESSION_STATE_H
#define SLED_SESSION_STATE_H

#include "session/backend.h"
#include "session/select.h"

enum session_state {
    SESSION_IDLE,
    SESSION_TRACING,
    SESSION_FAILING,  /* the backend takes nothing more, and the next event will end the session */
    SESSION_GIVEN_UP, /* the latest session failed, or reached a limit */
};

struct session {
    const struct backend *backend;
    const struct trampolines *trampolines;
    enum session_state state;
    uint32_t serial;     /* tells one session from the next: it changes at every start and end */
    uint32_t generation; /* of the process that started it */
    uint64_t deadline;   /* by CLOCK_MONOTONIC, in nanoseconds */
    bool paused;
    void (*keep_exits)(void); /* of the latest backend that had one */
    struct options options;
    struct selection selection;
};

/* Outside this folder, use the functions below. */
extern __attribute__((visibility("hidden"))) struct session session;

/* NULL unless tracing. */
static inline const struct backend *session_backend(void)
{
    return __atomic_load_n(&session.backend, __ATOMIC_ACQUIRE);
}

/* False unless tracing. */
static inline bool session_can(enum backend_capability capability)
{
    const struct backend *backend = session_backend();

    return backend && backend->capabilities & capability;
}

static inline uint32_t session_serial(void)
{
    return __atomic_load_n(&session.serial, __ATOMIC_ACQUIRE);
}

/* If so, the user knows that nothing more is traced, and needs no more warnings. Under
   LOCK_CONTROL. */
static inline bool session_has_failed(void)
{
    return session.state == SESSION_FAILING || session.state == SESSION_GIVEN_UP;
}

static inline bool session_is_paused(void)
{
    return __atomic_load_n(&session.paused, __ATOMIC_RELAXED);
}

/* When `duration` ends the latest session, in this process and those forked from it; or UINT64_MAX.
 */
static inline uint64_t session_deadline(void)
{
    return __atomic_load_n(&session.deadline, __ATOMIC_RELAXED);
}

/* Those of the latest session, even if it has ended. */
static inline const struct options *session_options(void)
{
    return &session.options;
}

/* The time that `slow` allows a function whose role holds the number `slow`, from 1. */
static inline uint64_t session_slow_ns(unsigned slow)
{
    return session.selection.slow_ns[slow - 1];
}

/* Whether `stuck` names the function; and if so, how long it lets a call be open. */
static inline bool session_watches(uint32_t id)
{
    return selection_stuck_item(&session.selection, id);
}

static inline uint64_t session_stuck_ns(uint32_t id)
{
    return session.selection.stuck_ns[selection_stuck_item(&session.selection, id) - 1];
}

/* Under LOCK_CONTROL: whether `args` names the function; or `slow` or `stuck` does, and needs the
   argument to tell its calls apart. */
static inline bool session_wants_argument(const struct module *module, uint32_t id,
                                          bool shows_values)
{
    return select_matches(&session.selection.args, module, id) ||
           (!shows_values &&
            (session_watches(id) || select_matches(&session.selection.slow, module, id)));
}

/* The shortest time in `stuck`. */
static inline uint64_t session_soonest_stuck_ns(void)
{
    uint64_t soonest = UINT64_MAX;

    for (size_t i = 0; i < session.selection.stuck.count; i++)
        if (session.selection.stuck_ns[i] < soonest)
            soonest = session.selection.stuck_ns[i];
    return soonest;
}

/* How many recorded calls may be open, inside or outside the functions that `under` names. */
static inline uint64_t session_depth_limit(bool outside)
{
    if (outside && session.options.under)
        return 0;
    return session.options.depth ? session.options.depth : UINT64_MAX;
}

/* Whether `under` or `depth` leave out a call to `id`, made with `depth` recorded calls open. Such
   a call gets no frame. One that `slow` or `stuck` watches is never left out. */
static inline bool session_hides(uint32_t depth, uint32_t id)
{
    return depth >= session_depth_limit(!depth && !(*function_role(id) & ROLE_UNDER)) &&
           !(*function_role(id) >> ROLE_SLOW_SHIFT) && !session_watches(id);
}

static inline bool session_narrows(void)
{
    return session.options.depth || session.options.under;
}

/* Under LOCK_CONTROL: tells the backend, but not the user, what will be missing from the trace. */
void session_note(const char *line);

#endif
