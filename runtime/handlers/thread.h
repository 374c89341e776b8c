/* What the runtime keeps for each thread, and the way into its slow paths. */
#ifndef SLED_HANDLERS_THREAD_H
#define SLED_HANDLERS_THREAD_H

#include "handlers/deferred.h"
#include "handlers/hot.h"
#include "record/log.h"
#include "stack/shadow.h"

/* For mode=itt with an outside collector. */
struct thread_tasks {
    uint32_t gate; /* process.gate, while sleds may go straight to the collector */
    uint32_t open; /* tasks begun and not yet ended */
    int *error_number;
    int saved_error_number;
    int cancel_state;
    struct deferral deferral;
};

struct thread {
    struct shadow shadow;
    struct thread_tasks tasks;
    struct log log;
    uint32_t generation; /* process.generation when it was last seen */
    signal_mask mask;    /* the program's, during thread_run */
    int pid;             /* these two only once it is ending */
    int tid;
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

/* In a job: calls `visit` for each thread of this process that has not ended. */
void threads_visit(void (*visit)(struct thread *thread));

#endif
