/* Starts, changes and ends the session that state.h describes. Unless said otherwise, call with
   signals blocked and no lock held. */
#ifndef SLED_SESSION_SESSION_H
#define SLED_SESSION_SESSION_H

#include "os/fork_page.h"
#include "session/patch_plan.h"
#include "session/state.h"

/* Why a session ends. */
enum session_ending {
    SESSION_END_REQUESTED,     /* waits for threads inside the session, so never from inside it */
    SESSION_END_FAILED,        /* or reached a limit; the cause has been reported */
    SESSION_END_OUT_OF_MEMORY, /* this reports it */
    SESSION_END_EXITING,       /* leaves the code patched, and releases nothing */
};

/* Code of a later layer that has changed the program on the session's behalf. Both functions run
   under LOCK_CONTROL. */
struct session_guest {
    void (*put_back)(void); /* as the session ends, for any reason */
    void (*report_unmatched)(bool may_yet_match, void (*report)(const char *line));
};

/* Under LOCK_CONTROL, for the present session. */
void session_host(const struct session_guest *guest);

/* False in a forked child. */
static inline bool session_began_in_this_process(void)
{
    return process.generation == session.generation;
}

/* Returns 0 or an error number; for any but EBUSY it has said why. Once it has begun, the session
   owns the options' storage, which is from memory_map. */
int session_start(const struct backend *backend, const struct options *options);

/* The one way to end a session. There need not be one. */
void session_end(enum session_ending reason);

/* Ends the session as on request, if it has reached its deadline. */
void session_expire(void);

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

/* In a forked child, carries the session on or ends it. Otherwise does nothing. */
void session_notice_fork(void);

void session_add_module(const struct sled_module_descriptor *descriptor, const struct image *image);
void session_remove_module(const struct sled_module_descriptor *descriptor);

/* Say which globs have matched nothing: as the session ends, and while it goes on. */
void session_report_unmatched(void);
void session_report_unmatched_so_far(void);

/* Likewise for `stuck` alone, since a process that hangs never reaches the end. */
void session_report_unmatched_stuck(void);

#endif
