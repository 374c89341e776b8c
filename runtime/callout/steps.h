/* Changes a thread's shadow stack and its open tasks together. Call with the guard held. */
#ifndef SLED_CALLOUT_STEPS_H
#define SLED_CALLOUT_STEPS_H

#include "callout/nesting.h"
#include "session/narrowing.h"

/* Ends the calls that the hit shows to be over, and returns the step that comes next. */
enum step callout_close_ended(struct thread *thread, const struct hit *hit);

/* For a struct live_hit that needs no repair. A jump calls no outside code. */
void callout_report(struct thread *thread, const struct hit *hit);

/* Of the `count` calls up to `last`, which a repair has cut off, ends those on top that had jumped.
 */
void callout_end_lapsed(struct thread *thread, const struct frame *last, uint32_t count);

/* Reports what has been deferred, under the calls that are open. Signals must be blocked. */
void callout_replay(struct thread *thread, void (*annotate)(const struct annotation *annotation));

#endif
