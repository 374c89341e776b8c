/* Starts them unseen, and tells when only they are left. */
#include "lifecycle/own_thread.h"

#include "os/loader.h"
#include "os/process_status.h"
#include "os/wait.h"
#include "session/job.h"

#include <sys/prctl.h>

typedef int thread_maker(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                         void *argument);

/* Every sanitizer has the first, and ThreadSanitizer the second. */
extern void any_sanitizer(void) __asm__("__sanitizer_set_report_path")
    __attribute__((weak, visibility("default")));
extern void thread_sanitizer(void) __asm__("__tsan_init")
    __attribute__((weak, visibility("default")));

/* Sanitizers are not told of these threads. To them one would make every fork that of a program
   with threads, after which they forbid new ones, or cannot look for leaks. */
static thread_maker *make_unseen_thread;

/* Each counts itself, so this is never too high. */
static unsigned running;

static void forget_parents(void)
{
    running = 0;
}

void own_threads_prepare(void)
{
    static bool begun;

    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return;
    if (any_sanitizer)
        make_unseen_thread = (thread_maker *)loader_libc_symbol("pthread_create");
    pthread_atfork(NULL, NULL, forget_parents);
}

static void starter_ends(void *argument)
{
    struct own_thread *thread = argument;

    __atomic_store_n(&thread->starter_has_ended, true, __ATOMIC_RELEASE);
    thread->wake();
}

bool own_thread_may_be_last(const struct own_thread *thread)
{
    return __atomic_load_n(&thread->starter_has_ended, __ATOMIC_ACQUIRE);
}

/* An emulator has threads of its own, and leaves the state at '0'. */
static bool is_emulated(void)
{
    static int known;
    struct process_status status;

    if (!known)
        known = process_status_read(&status) && status.state == '0' ? 1 : -1;
    return known > 0;
}

/* True also if there is no telling. */
static bool only_own_are_left(void)
{
    if (main_thread_state() == MAIN_THREAD_LIVES)
        return false;
    return process_thread_count() <= 1 + __atomic_load_n(&running, __ATOMIC_SEQ_CST) ||
           is_emulated();
}

bool own_thread_is_last(struct own_thread *thread)
{
    thread->is_last = own_thread_may_be_last(thread) && only_own_are_left();
    return thread->is_last;
}

static void ignore_job(void *ignored)
{
    hot.thread->ignored = *(const bool *)ignored;
}

void own_thread_ignore_calls(void)
{
    job_run(ignore_job, &(bool){true});
}

static void *run(void *argument)
{
    struct own_thread *thread = argument;

    sys_prctl(PR_SET_NAME, thread->name);
    __atomic_add_fetch(&running, 1, __ATOMIC_SEQ_CST);
    if (thread->prepare)
        thread->prepare();
    __atomic_store_n(&thread->tid, (uint32_t)sys_gettid(), __ATOMIC_RELEASE);
    wait_wake_all(&thread->tid);
    thread->body();
    __atomic_sub_fetch(&running, 1, __ATOMIC_SEQ_CST);
    if (thread->is_last) {
        /* libc now runs the program's exit handlers here. */
        if (hot.thread)
            job_run(ignore_job, &(bool){false});
        pthread_sigmask(SIG_SETMASK, &thread->starter_mask, NULL);
    }
    return NULL;
}

static int make_thread(struct own_thread *thread)
{
    pthread_attr_t attributes;
    pthread_t made;
    int error = pthread_attr_init(&attributes);

    if (error)
        return error;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    error =
        (make_unseen_thread ? make_unseen_thread : pthread_create)(&made, &attributes, run, thread);
    pthread_attr_destroy(&attributes);
    return error;
}

int own_thread_start(struct own_thread *thread)
{
    const bool was_busy = hot.busy;
    int error = thread->has_key ? 0 : pthread_key_create(&thread->starter_key, starter_ends);
    sigset_t all;

    if (error)
        return error;
    thread->has_key = true;
    thread->starter_has_ended = thread->is_last = false;
    thread->tid = 0;
    /* Unlike signals_block, this lets in the signal by which libc makes every thread change user.
     */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &thread->starter_mask);
    /* libc's calls to the program's allocator are not the program's, so they stay untraced. */
    hot.busy = true;
    error = pthread_setspecific(thread->starter_key, thread);
    if (!error)
        error = make_thread(thread);
    hot.busy = was_busy;
    pthread_sigmask(SIG_SETMASK, &thread->starter_mask, NULL);
    return error;
}

void own_thread_await(const struct own_thread *thread)
{
    while (!__atomic_load_n(&thread->tid, __ATOMIC_ACQUIRE))
        wait_while(&thread->tid, 0, UINT64_MAX);
}

bool own_threads_are_unseen_by_tsan(void)
{
    return thread_sanitizer && make_unseen_thread;
}
