/* The way into the runtime's slow paths. A job is a function that runs with signals blocked, on a
   large stack of the thread's own, so it is safe from any sled: in a signal handler, on a tiny
   stack, inside malloc. It may take locks, must use only general registers, and finds its thread's
   state in `hot.thread`. */
#ifndef SLED_SESSION_JOB_H
#define SLED_SESSION_JOB_H

#include "session/thread.h"

/* Both are false if the job could not run: there is no memory, or a job's own callee hit a sled. */
bool job_run(void (*job)(void *argument), void *argument);
bool job_run_plain(void (*job)(void));

#endif
