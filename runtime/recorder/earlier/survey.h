/* Shows the threads that have no event, such as those that sleep or are deadlocked. Each is unwound
   from outside, while it stands still. What is found holds until its first event, since it cannot
   leave a traced call without one. Call these in a job, inside the session, with no lock held but
   LOCK_SESSION. */
#ifndef SLED_RECORDER_EARLIER_SURVEY_H
#define SLED_RECORDER_EARLIER_SURVEY_H

#include "common/abi/silent_thread.h"

/* Once the session has patched. */
void survey_begin(void);

/* Withdraws the threads that have ended; and if `retries`, looks again at those that could not be
   seen whole, for which the functions must still be patched. */
void survey_refresh(bool retries);

/* Withdraws the thread if it has had an event. */
struct thread;
void survey_withdraw_if_recording(struct thread *thread);

/* For each thread that has traced calls open and has still had no event. */
typedef void survey_visitor(const struct sled_silent_thread *thread, const uint32_t *functions,
                            void *argument);
void survey_visit(survey_visitor *visit, void *argument);

/* Under LOCK_CONTROL, once nobody is inside the session. */
void survey_forget(void);

#endif
