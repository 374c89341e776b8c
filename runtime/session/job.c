/* Blocks signals, and moves to the thread's own stack. */
#include "session/job.h"

#include "os/clock.h"
#include "os/valgrind.h"
#include "session/session.h"

enum {
    PROGRAM_STACK_USE = 256,
};

/* One of the two functions is set. */
struct job {
    void (*with_argument)(void *argument);
    void (*plain)(void);
    void *argument;
    uint64_t start_ticks; /* 0 if there was no budget */
};

static void run_on_own_stack(void *argument)
{
    const struct job *job = argument;
    struct thread *thread = hot.thread;

    __atomic_store_n(&thread->job_edges, thread->job_edges + 1, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    thread_check_in(thread);
    if (job->plain)
        job->plain();
    else
        job->with_argument(job->argument);
    if (session.options.budget)
        meter_end_job(&thread->meter, job->start_ticks);
    __atomic_store_n(&thread->job_edges, thread->job_edges + 1, __ATOMIC_RELEASE);
}

/* A stack that overflows with signals blocked kills the process, and the program's handler never
   runs. So use first what a job will need of the program's stack. */
static __attribute__((noinline)) void probe_stack(void)
{
    volatile char bytes[PROGRAM_STACK_USE];

    bytes[0] = 0;
    (void)bytes[0];
}

static bool run(struct job *job)
{
    if (hot.busy)
        return false;
    probe_stack();

    const signal_mask mask = signals_block();

    job->start_ticks = session.options.budget ? clock_ticks() : 0;
    hot.busy = true;
    if (!hot.thread)
        hot.thread = thread_create();

    struct thread *thread = hot.thread;

    if (thread) {
        thread->mask = mask;
        valgrind_look_away(true);
        context_call_on_stack(run_on_own_stack, job, thread);
        valgrind_look_away(false);
    } else {
        session_end(SESSION_END_OUT_OF_MEMORY);
    }
    hot.busy = false;
    signals_restore(mask);
    return thread != NULL;
}

bool job_run(void (*job)(void *argument), void *argument)
{
    return run(&(struct job){.with_argument = job, .argument = argument});
}

bool job_run_plain(void (*job)(void))
{
    return run(&(struct job){.plain = job});
}
