/* Which frames of a backtrace are traced calls, and since when those are known to have been open.
   This is for a session that starts in a running program. Call these in a job. */
#ifndef SLED_RECORDER_EARLIER_OPEN_CALLS_H
#define SLED_RECORDER_EARLIER_OPEN_CALLS_H

#include "program/module.h"
#include "unwind/unwind.h"

/* Whether calls can have begun before the present session, and this target can find them. */
bool open_calls_are_sought(void);

/* Under LOCK_CONTROL: as a trace begins, and before a change to what a module has patched. */
void open_calls_reset(void);
void open_calls_note_changes(const struct module *module);

/* Notes that the session has patched all that it first wanted. */
void open_calls_note_start(void);

/* For a thread that has had no event. Leaves only the frames that the session would have recorded,
   outermost first, with their `function`. If their callers are unknown, a frame of function 0
   leads. Returns the time since which they have been open. */
uint64_t open_calls_choose(struct backtrace *backtrace);

#endif
