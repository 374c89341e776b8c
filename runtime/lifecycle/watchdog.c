/* Each watchdog serves one session, which it knows by its serial. */
#include "lifecycle/watchdog.h"

#include "imports/imports.h"
#include "lifecycle/annotation_target.h"
#include "lifecycle/own_thread.h"
#include "os/clock.h"
#include "os/message.h"
#include "os/wait.h"
#include "recorder/samples/sampler.h"
#include "recorder/snapshot/stuck_call.h"
#include "session/job.h"
#include "session/session.h"

#include <errno.h>

enum {
    LAST_THREAD_CHECK_NS = 100000000,
    /* A session that fails ends where nobody can ring. */
    LONGEST_SLEEP_NS = 1000000000,
    FIRST_CALL_CHECK_NS = 10000000, /* in a forked child */
    SHORTEST_SLEEP_NS = 1000000,
    /* For the libraries that a program opens as it starts. */
    UNMATCHED_WARNING_NS = 1000000000,
    PAUSE_NS = 100000,
    /* It may be held up in the program's own free, as it ends. */
    PATIENCE_NS = 1000000000,
};

static void watch(void);
static void ring(void);

static struct own_thread watchdog = {
    .name = "sled-watchdog", .body = watch, .wake = ring, .prepare = sampler_begin};
static uint32_t bell;
static uint32_t watched_serial;
static bool warns_of_unmatched;
static pid_t watched_pid; /* 0 while there is no thread */

static void ring(void)
{
    __atomic_add_fetch(&bell, 1, __ATOMIC_SEQ_CST);
    wait_wake_all(&bell);
}

static uint64_t earlier(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static void expire(void)
{
    own_thread_ignore_calls();
    imports_audit();
    job_run_plain(session_expire);
    imports_release();
    annotation_target_update();
}

static void check_job(void *wait_ns)
{
    *(uint64_t *)wait_ns = stuck_calls_check();
}

/* Returns when to do so again. */
static uint64_t check_for_stuck_calls(uint64_t now)
{
    uint64_t wait_ns = session_soonest_stuck_ns();

    /* A job would begin the trace of a forked child that has hit no sled. */
    if (__atomic_load_n(&process.generation, __ATOMIC_ACQUIRE))
        job_run(check_job, &wait_ns);
    return now +
           earlier(wait_ns < SHORTEST_SLEEP_NS ? SHORTEST_SLEEP_NS : wait_ns, UINT64_MAX - now);
}

static void sample_job(void *wait_ns)
{
    *(uint64_t *)wait_ns = sampler_run(&bell);
}

/* Returns when to do so again. */
static uint64_t take_samples(void)
{
    uint64_t wait_ns = FIRST_CALL_CHECK_NS;

    if (__atomic_load_n(&process.generation, __ATOMIC_ACQUIRE))
        job_run(sample_job, &wait_ns);
    return clock_monotonic() + wait_ns;
}

static void serve(void)
{
    const uint32_t serial = __atomic_load_n(&watched_serial, __ATOMIC_ACQUIRE);
    uint64_t next_check = session_options()->stuck ? 0 : UINT64_MAX;
    uint64_t next_sampling = sampler_is_needed(session_options()) ? 0 : UINT64_MAX;
    uint32_t heard = 0;
    /* sledctl gives this warning itself, and a forked child would only repeat its parent. */
    uint64_t warning = session_options()->stuck && warns_of_unmatched
                           ? clock_monotonic() + UNMATCHED_WARNING_NS
                           : UINT64_MAX;

    for (;;) {
        const uint32_t rings = __atomic_load_n(&bell, __ATOMIC_SEQ_CST);
        const uint64_t now = clock_monotonic();
        const uint64_t nap =
            own_thread_may_be_last(&watchdog) ? LAST_THREAD_CHECK_NS : LONGEST_SLEEP_NS;

        if (session_serial() != serial || !session_backend() || own_thread_is_last(&watchdog))
            return;
        if (now >= session_deadline()) {
            expire();
            return;
        }
        if (now >= warning) {
            job_run_plain(session_report_unmatched_stuck);
            warning = UINT64_MAX;
        }
        if (now >= next_check)
            next_check = check_for_stuck_calls(now);
        if (now >= next_sampling || (rings != heard && next_sampling != UINT64_MAX))
            next_sampling = take_samples();
        heard = rings;
        wait_while(&bell, rings,
                   earlier(earlier(now + nap, earlier(next_check, next_sampling)),
                           earlier(warning, session_deadline())));
    }
}

static void watch(void)
{
    serve();
    sampler_end();
}

static bool is_vital(void)
{
    return session_options()->duration || session_options()->stuck;
}

static bool is_needed(void)
{
    return session_backend() && (is_vital() || sampler_is_needed(session_options()));
}

static int start_thread(void)
{
    __atomic_store_n(&watched_serial, session_serial(), __ATOMIC_RELEASE);

    const int error = own_thread_start(&watchdog);

    __atomic_store_n(&watched_pid, error ? 0 : sys_getpid(), __ATOMIC_RELEASE);
    return error;
}

static void start_child_thread(void)
{
    const int error = start_thread();

    if (error && is_vital())
        message("a forked child cannot start a thread, so it will not heed duration= or stuck=");
    /* A daemon is about to count on getting descriptors 0, 1 and 2. */
    if (!error && sampler_is_needed(session_options()))
        own_thread_await(&watchdog);
}

static void start_in_child(void)
{
    const int error_number = errno;

    watched_pid = 0;
    warns_of_unmatched = false;
    if (is_needed() && session_options()->children != CHILDREN_NONE)
        start_child_thread();
    errno = error_number;
}

bool watchdog_start(void)
{
    static bool follows_forks;

    if (!is_needed())
        return true;
    watchdog_dismiss();
    own_threads_prepare();
    warns_of_unmatched = !message_is_diverted();
    if (!follows_forks)
        follows_forks = pthread_atfork(NULL, NULL, start_in_child) == 0;

    const int error = follows_forks ? start_thread() : ENOMEM;

    if (error && !is_vital())
        message("no thread can be started (%s), so slow calls will not show the functions that the "
                "budget has dropped; raise the limit on processes",
                system_error(-error));
    else if (error)
        message(
            "duration= and stuck= need a thread, and none can be started (%s); raise the limit on "
            "processes. Running untraced.",
            system_error(-error));
    else
        own_thread_await(&watchdog);
    return !error || !is_vital();
}

static bool is_obsolete(void)
{
    return __atomic_load_n(&watched_pid, __ATOMIC_ACQUIRE) == sys_getpid() &&
           __atomic_load_n(&watched_serial, __ATOMIC_ACQUIRE) != session_serial();
}

void watchdog_dismiss(void)
{
    const uint64_t limit = clock_monotonic() + PATIENCE_NS;
    const uint32_t never_rung = 0;

    while (is_obsolete() && clock_monotonic() < limit) {
        const pid_t tid = (pid_t)__atomic_load_n(&watchdog.tid, __ATOMIC_ACQUIRE);

        if (tid && (tid == sys_gettid() || sys_tgkill(sys_getpid(), tid, 0) != 0)) {
            __atomic_store_n(&watched_pid, 0, __ATOMIC_RELEASE);
            return;
        }
        ring();
        wait_while(&never_rung, 0, clock_monotonic() + PAUSE_NS);
    }
}
