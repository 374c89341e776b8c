/* What the runtime keeps for each thread, and the way into its slow paths. */
#ifndef SLED_SESSION_THREAD_H
#define SLED_SESSION_THREAD_H

#include "session/budget.h"
#include "session/fastpath.h"
#include "callout/nesting.h"
#include "recorder/log/log.h"
#include "shadow/repair.h"

struct thread {
    struct shadow shadow;
    struct thread_tasks tasks;
    struct log log;
    struct meter meter;
    uint32_t session;    /* the serial of the session that its shadow belongs to */
    uint32_t generation; /* process.generation when it was last seen */
    signal_mask mask;    /* the program's, during thread_run */
    int pid;             /* these two only once its end must be looked for */
    int tid;
    uintptr_t stack_number; /* Valgrind's, for the stack of its jobs */
    bool ignored;
    bool end_is_watched;
    struct thread *next;
    struct thread **link;
};

typedef void thread_job(struct thread *thread, void *argument);

void threads_init(void);

/* Runs `job` with signals blocked, on a large stack of the thread's own, so it is safe from any
   sled: in a signal handler, on a tiny stack, inside malloc. Jobs use only general registers. False
   if it could not run: there is no memory, or a job's own callee hit a sled. */
bool thread_run(thread_job *job, void *argument);

/* In a job: forgets the calls that the thread had open in an earlier session. */
void thread_join_session(struct thread *thread, uint32_t serial);

/* Outside a job: ends the calls that outside code holds open on this thread. */
void thread_leave_callout(void);

/* In a job: calls `visit` for each thread of this process whose state is still kept. */
void threads_visit(void (*visit)(struct thread *thread));

#endif
