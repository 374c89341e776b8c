/* Limits the snapshots, and starts the saver's thread. */
#include "recorder/snapshot/saver.h"

#include "arch/context.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/fork_page.h"
#include "os/lock.h"
#include "recorder/snapshot/saver_thread.h"
#include "session/session.h"

#include <inttypes.h>
#include <linux/futex.h>

enum {
    SAVER_STACK_SIZE = 128 << 10,
};

/* Under LOCK_STORE. */
static struct {
    uint64_t admitted;
    bool refused;
    bool overflowed;
    unsigned char *stack;
} saver;

void saver_reset(void)
{
    saver.admitted = saver_queue.accepted = saver_queue.taken = 0;
    saver.refused = saver.overflowed = saver_queue.running = false;
}

void saver_finish(void)
{
    for (uint32_t tid; (tid = __atomic_load_n(&process.saver, __ATOMIC_ACQUIRE));)
        sys_futex(&process.saver, FUTEX_WAIT, tid, NULL);
}

static void start_saver(void)
{
    if (!session_enter())
        return;
    /* The last one may not quite have left the stack. */
    saver_finish();
    if (!saver.stack)
        saver.stack = memory_map(SAVER_STACK_SIZE);
    /* With no thread to be had, a stall is better than no snapshot. */
    if (!saver.stack ||
        context_spawn(saver_thread_run, saver.stack + SAVER_STACK_SIZE, &process.saver) < 0)
        saver_thread_run(NULL);
}

/* Says why not, the first time. */
static bool admit(void)
{
    lock(LOCK_STORE);

    const bool full = saver.admitted >= session_options()->max_snapshots;
    const bool overflows = !full && saver.admitted - saver_queue.taken >= SAVER_QUEUE_SIZE;
    const bool is_news = full ? !saver.refused : overflows && !saver.overflowed;

    saver.refused |= full;
    saver.overflowed |= overflows;
    saver.admitted += !full && !overflows;
    unlock(LOCK_STORE);
    if (is_news && full)
        message("max_snapshots=%" PRIu64
                " is reached, so slow=%s and signal= save no more; recording goes on",
                session_options()->max_snapshots, session_options()->stuck ? ", stuck=" : "");
    else if (is_news)
        message("snapshots are skipped while %u are waiting to be saved; raise the time in slow=",
                (unsigned)SAVER_QUEUE_SIZE);
    return !full && !overflows;
}

bool saver_has_room(void)
{
    lock(LOCK_STORE);

    const bool has_room = saver.admitted - saver_queue.taken < SAVER_QUEUE_SIZE;

    unlock(LOCK_STORE);
    return has_room;
}

bool saver_request(struct snapshot_request *request, const struct log *log)
{
    /* A child of vfork would take the saver with it as it execs. */
    if (sys_getpid() != process.pid || !admit())
        return !__atomic_load_n(&saver.refused, __ATOMIC_RELAXED);
    if (log && !(request->hold = ring_hold(log, request->trigger.begin_ticks))) {
        lock(LOCK_STORE);
        saver.admitted--;
        unlock(LOCK_STORE);
        message("no snapshot was saved: out of memory");
        return true;
    }
    lock(LOCK_STORE);

    const bool starts = !saver_queue.running;

    saver_queue.running = true;
    saver_queue.requests[saver_queue.accepted++ % SAVER_QUEUE_SIZE] = *request;
    unlock(LOCK_STORE);
    if (starts)
        start_saver();
    return true;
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
