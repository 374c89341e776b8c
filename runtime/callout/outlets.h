/* Holds cancellation only when a collector could act on one.

   Disabling it and enabling it again takes two atomic instructions, which cost more than all the
   rest of a callout. But a deferred cancellation acts only inside certain functions of libc's, and
   a collector reaches those through its table of imports. So each such import is pointed at an
   *outlet*, a thunk that holds cancellation and jumps on. imports/collector.c does that, or finds
   that the collector may have other ways out. */
#ifndef SLED_CALLOUT_OUTLETS_H
#define SLED_CALLOUT_OUTLETS_H

#include "callout/nesting.h"

/* As ordinary code, before the first session with a collector. Until this has found where libc
   keeps a thread's state of cancellation, and has returned true, that is always held. */
bool outlets_find_word(void);

/* Returns an outlet that leads to `target`, or 0 if all are taken. */
uintptr_t outlets_add(uintptr_t target);

/* Says whether the outlets are enough. Each thread heeds that from its next callout. */
void outlets_rely(bool rely);
bool outlets_are_relied_on(void);

/* For this thread's `cancellation_word`. That is libc's own word, which is 0 while cancellation is
   enabled, deferred and not requested; or if the sink has other ways out, one that is never 0. */
const volatile uint32_t *outlets_word(const struct sink *sink);

/* Under the guard, if that word is not 0. */
void outlets_hold(struct thread_tasks *tasks);

/* From anywhere: if outside code is running on this thread, holds cancellation until it returns. */
void outlets_hold_if_guarded(void);

/* The target's thunks, and what they call to learn where they lead. */
void outlet_thunks(void);
uintptr_t outlets_pass(uint32_t number);

#endif
