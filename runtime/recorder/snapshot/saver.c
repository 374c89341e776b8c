/* Admits calls to incidents, and starts the saver's thread. */
#include "recorder/snapshot/saver.h"

#include "arch/context.h"
#include "os/fork_page.h"
#include "os/lock.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/wait.h"
#include "recorder/snapshot/incident.h"
#include "recorder/snapshot/saver_thread.h"
#include "recorder/stores/history.h"
#include "session/session.h"

#include <linux/futex.h>

enum {
    SAVER_STACK_SIZE = 128 << 10,
    /* An idle loop can make every call that ends unseen look slow, so those may begin only this
       share of max_snapshots. */
    DOUBTFUL_SHARE = 4,
};

enum verdict {
    ADMITTED,
    NOT_RETAINED,
    TOO_DOUBTFUL,
    TOO_MANY,
};

/* Under LOCK_STORE. */
static struct {
    uint64_t doubtful;
    bool has_said[TOO_MANY + 1];
} saver;

static unsigned char *stack;

void saver_reset(void)
{
    saver = (typeof(saver)){0};
    saver_state = (struct saver_state){0};
    incidents_reset();
    retention_reset();
}

void saver_hurry(void)
{
    lock(LOCK_STORE);
    __atomic_store_n(&saver_state.hurries, 1, __ATOMIC_RELAXED);

    const bool is_running = saver_state.running;

    unlock(LOCK_STORE);
    if (is_running)
        wait_wake_all(&saver_state.hurries);
}

static void await_saver(void)
{
    for (uint32_t tid; (tid = __atomic_load_n(&process.saver, __ATOMIC_ACQUIRE));)
        sys_futex(&process.saver, FUTEX_WAIT, tid, NULL);
}

void saver_finish(void)
{
    const signal_mask mask = signals_block();

    saver_hurry();
    signals_restore(mask);
    /* Another thread may be about to start it. */
    for (await_saver(); __atomic_load_n(&saver_state.running, __ATOMIC_ACQUIRE); await_saver())
        sys_sched_yield();
}

static void start_saver(void)
{
    /* The caller is inside the session, so this is sound even if that has just been withdrawn. */
    __atomic_add_fetch(&process.session_users, 1, __ATOMIC_SEQ_CST);
    /* The last one may not quite have left the stack. */
    await_saver();
    if (!stack)
        stack = memory_map(SAVER_STACK_SIZE);
    /* With no thread to be had, a stall is better than no snapshot. */
    if (!stack || context_spawn(saver_thread_run, stack + SAVER_STACK_SIZE, &process.saver) < 0)
        saver_thread_stand_in();
}

/* Once the trace is ending, no file is replaced for a new call; or it might never end. */
static enum verdict admit(const struct cause *cause, const struct log *log, bool is_doubtful)
{
    const uint64_t doubtful_limit =
        (session_options()->max_snapshots + DOUBTFUL_SHARE - 1) / DOUBTFUL_SHARE;
    const struct standing standing = incident_standing_of(cause);
    struct incident *incident = incident_find(cause, !saver_state.hurries);

    if (!incident && saver_state.hurries && incident_find(cause, true))
        return ADMITTED;
    if (!incident && (!retention_admits(&standing) || (saver_state.hurries && retention_is_full())))
        return NOT_RETAINED;
    if (!incident && is_doubtful && saver.doubtful++ >= doubtful_limit)
        return TOO_DOUBTFUL;
    return incident_add(incident, cause,
                        log ? history_shortfall(log, cause->trigger.begin_ticks) : 0)
               ? ADMITTED
               : TOO_MANY;
}

static void explain(enum verdict verdict, const struct cause *cause)
{
    const char *const key = cause->trigger.reason == SLED_TRIGGER_STUCK ? "stuck" : "slow";

    if (verdict == TOO_DOUBTFUL)
        message("%s= saves no more snapshots of calls that may only look %s, because they end "
                "in a jump to code without sleds; -fno-optimize-sibling-calls shows their ends",
                key, key);
    else if (verdict == TOO_MANY)
        message("snapshots are skipped while %u are waiting to be saved; raise the time in slow=",
                (unsigned)INCIDENTS_MOST);
}

bool saver_has_room(void)
{
    lock(LOCK_STORE);

    const bool has_room = incidents_have_room();

    unlock(LOCK_STORE);
    return has_room;
}

enum saver_answer saver_request(const struct cause *cause, const struct log *log, bool is_doubtful)
{
    /* A child of vfork would take the saver with it as it execs. */
    if (sys_getpid() != process.pid)
        return SAVER_GOES_ON;
    lock(LOCK_STORE);

    const enum verdict verdict = admit(cause, log, is_doubtful);
    const bool is_news = !saver.has_said[verdict];
    const bool starts = !saver_state.running && incidents_are_waiting();

    saver.has_said[verdict] = true;
    saver_state.running |= starts;
    unlock(LOCK_STORE);
    if (starts)
        start_saver();
    if (is_news)
        explain(verdict, cause);
    if (verdict == NOT_RETAINED && retention_refuse())
        return SAVER_IS_EXHAUSTED;
    return verdict == TOO_DOUBTFUL ? SAVER_REFUSES_DOUBTFUL : SAVER_GOES_ON;
}

bool saver_enter_flight(void)
{
    const struct backend *backend = session_enter();

    if (backend && backend->capabilities & BACKEND_WRITES_TRACE &&
        session_options()->mode == MODE_FLIGHT)
        return true;
    if (backend)
        session_leave();
    return false;
}
