/* One stretch of tracing: its options, its mode, and the modules that it has patched. Unless said
   otherwise, call with signals blocked and no lock held. */
#ifndef SLED_SESSION_SESSION_H
#define SLED_SESSION_SESSION_H

#include "arch/sleds.h"
#include "session/select.h"

/* What a mode does with sleds. The first seven run under LOCK_CONTROL, and when they fail they have
   said why. */
struct backend {
    /* Returns NULL on failure. */
    const struct trampolines *(*start)(const struct options *options);
    /* Before the module's wanted functions are patched. */
    bool (*prepare)(struct module *module);
    /* In a forked child, before its first event. */
    bool (*forked)(const struct options *options);
    /* Passes on what will be missing from the trace; false if that has ended. May be NULL. */
    bool (*note)(const char *line);
    /* Before a change to what is patched. May be NULL. */
    bool (*changes)(struct module *module, bool by_budget);
    /* On request, once no thread is inside the session any more. May be NULL. */
    void (*stop)(void);
    /* Likewise, but however the session ended: gives back all that it held. Any thread may run it,
       even one with no thread-local storage. May be NULL. */
    void (*release)(void);
    /* These two run as ordinary code, with signals unblocked, on the thread concerned. The first
       may be NULL. */
    void (*thread_ends)(void);
    void (*process_exits)(void);
    /* Marks the trace as cut short. May be NULL. */
    void (*out_of_memory)(void);
};

struct session {
    const struct backend *backend; /* NULL unless tracing */
    const struct trampolines *trampolines;
    uint32_t serial;     /* changes at every start and stop */
    uint32_t generation; /* of the process that started it */
    bool paused;
    bool given_up; /* the user knows that nothing more is traced, so a gap is no news */
    /* Marks as wanted the exits that must stay patched for open calls. May be NULL. */
    void (*keep_exits)(void);
    struct options options;
    struct selection selection;
};

extern struct session session;

static inline const struct backend *session_backend(void)
{
    return __atomic_load_n(&session.backend, __ATOMIC_ACQUIRE);
}

static inline uint32_t session_serial(void)
{
    return __atomic_load_n(&session.serial, __ATOMIC_ACQUIRE);
}

static inline bool session_is_paused(void)
{
    return __atomic_load_n(&session.paused, __ATOMIC_RELAXED);
}

/* How many recorded calls may be open, inside or outside the functions that `under` names. */
static inline uint64_t session_depth_limit(bool outside)
{
    if (outside && session.options.under)
        return 0;
    return session.options.depth ? session.options.depth : UINT64_MAX;
}

/* Whether `under` or `depth` leave out a call to `id`, made with `depth` recorded calls open. Such
   a call gets no frame. One that `slow` watches is never left out. */
static inline bool session_hides(uint32_t depth, uint32_t id)
{
    return depth >= session_depth_limit(!depth && !(*function_role(id) & ROLE_UNDER)) &&
           !(*function_role(id) >> ROLE_SLOW_SHIFT);
}

static inline bool session_narrows(void)
{
    return session.options.depth || session.options.under;
}

/* The program's request to patch or unpatch by globs, or if those are NULL, by id. */
struct change {
    const char *globs;
    uint32_t id;
    bool patch;
    size_t matched;
    int error;
};

/* Returns 0 or an error number; for any but EBUSY it has said why. Once it has begun, the session
   owns the options' storage, which is from memory_map. */
int session_start(const struct backend *backend, const struct options *options);
void session_stop(void);
void session_change(struct change *change);

/* Under LOCK_CONTROL: patches and unpatches what the budget has marked. */
void session_apply_changes(void);

/* Unpatches exits that no open call needs any longer. */
void session_settle(void);

/* From anywhere. It holds for later sessions too. */
void session_pause(bool paused);

/* Returns the backend, and unless that is NULL, keeps the session from being completed or replaced
   until session_leave. The last to leave a session that has ended releases it. */
const struct backend *session_enter(void);
void session_leave(void);

/* Says what will be missing, here and in the trace. */
void session_warn(const char *line);

/* Unpatches everything, after a failure that has been reported. */
void session_halt(void);
void session_out_of_memory(void);

/* Ends the session but leaves the code alone, for a process that is exiting. */
void session_silence(void);

/* In a forked child, carries the session on or ends it. Otherwise does nothing. */
void session_notice_fork(void);

void session_add_module(const struct sled_module_descriptor *descriptor, const struct image *image);
void session_remove_module(const struct sled_module_descriptor *descriptor);

/* Says which globs have matched nothing. */
void session_report_unmatched(void);

#endif
