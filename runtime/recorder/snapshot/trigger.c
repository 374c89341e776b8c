/* The thread that finds a slow call must not wait for the snapshot, so a thread is started for
   that, and ends once it is saved. It is a bare one that libc never knows of: it can be started
   from any sled, takes the program's present credentials, and cannot keep the process alive. */
#include "recorder/snapshot/trigger.h"

#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/lock.h"
#include "session/job.h"
#include "recorder/log/thread_names.h"
#include "recorder/backend.h"
#include "recorder/snapshot/snapshot.h"
#include "recorder/file/writer.h"
#include "program/function_name.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>

enum {
    SAVER_STACK_SIZE = 128 << 10,
    QUEUE_SIZE = 64,
    SIGNAL_CHECK_NS = 100000000,
    /* An idle loop can make every call that ends unseen look slow, so those get only this share of
       max_snapshots. */
    DOUBTFUL_SHARE = 4,
};

struct urgent_request {
    const char *path;
    char *saved_path;
    int error;
};

/* Under LOCK_STORE. */
static struct {
    struct snapshot_request queue[QUEUE_SIZE];
    uint64_t admitted;
    uint64_t accepted;
    uint64_t taken;
    uint64_t doubtful;
    bool refused;
    bool overflowed;
    bool running;
    unsigned char *stack;
} saver;

static bool armed;

/* What is known of the signal in signal=. Any thread may look. */
static struct {
    uint64_t next_check;
    unsigned blocked_checks; /* these two count successive checks, since a block may be brief */
    unsigned waiting_checks;
    bool arrived;
    bool block_is_reported;
    bool wait_is_served;
} watch;

static void save_queue(void *unused)
{
    (void)unused;
    lock(LOCK_STORE);
    while (saver.taken < saver.accepted) {
        const struct snapshot_request request = saver.queue[saver.taken++ % QUEUE_SIZE];

        unlock(LOCK_STORE);
        thread_names_refresh();
        snapshot_save(&request, NULL);
        if (request.hold)
            ring_let_go(request.hold);
        lock(LOCK_STORE);
    }
    saver.running = false;
    unlock(LOCK_STORE);
    session_leave();
}

void trigger_finish(void)
{
    for (uint32_t tid; (tid = __atomic_load_n(&process.saver, __ATOMIC_ACQUIRE));)
        sys_futex(&process.saver, FUTEX_WAIT, tid, NULL);
}

static void start_saver(void)
{
    if (!session_enter())
        return;
    /* The last one may not quite have left the stack. */
    trigger_finish();
    if (!saver.stack)
        saver.stack = memory_map(SAVER_STACK_SIZE);
    /* With no thread to be had, a stall is better than no snapshot. */
    if (!saver.stack ||
        context_spawn(save_queue, saver.stack + SAVER_STACK_SIZE, &process.saver) < 0)
        save_queue(NULL);
}

/* Says why not, the first time. */
static bool admit(void)
{
    lock(LOCK_STORE);

    const bool full = saver.admitted >= session.options.max_snapshots;
    const bool overflows = !full && saver.admitted - saver.taken >= QUEUE_SIZE;
    const bool is_news = full ? !saver.refused : overflows && !saver.overflowed;

    saver.refused |= full;
    saver.overflowed |= overflows;
    saver.admitted += !full && !overflows;
    unlock(LOCK_STORE);
    if (is_news && full)
        message(
            "max_snapshots=%lu is reached, so slow= and signal= save no more; recording goes on",
            session.options.max_snapshots);
    else if (is_news)
        message("snapshots are skipped while %u are waiting to be saved; raise the time in slow=",
                (unsigned)QUEUE_SIZE);
    return !full && !overflows;
}

/* `log` is the slow call's, or NULL. */
static void enqueue(struct snapshot_request *request, const struct log *log)
{
    /* A child of vfork would take the saver with it as it execs. */
    if (sys_getpid() != process.pid || !admit())
        return;
    if (log && !(request->hold = ring_hold(log, request->trigger.begin_ticks))) {
        lock(LOCK_STORE);
        saver.admitted--;
        unlock(LOCK_STORE);
        message("no snapshot was saved: out of memory");
        return;
    }
    lock(LOCK_STORE);

    const bool starts = !saver.running;

    saver.running = true;
    saver.queue[saver.accepted++ % QUEUE_SIZE] = *request;
    unlock(LOCK_STORE);
    if (starts)
        start_saver();
}

/* For a call that is slow only if it lasted until the next event. Says why not, the first time. */
static bool admit_doubtful(void)
{
    const uint64_t most = (session.options.max_snapshots + DOUBTFUL_SHARE - 1) / DOUBTFUL_SHARE;
    const uint64_t earlier = __atomic_fetch_add(&saver.doubtful, 1, __ATOMIC_RELAXED);

    if (earlier == most)
        message("slow= saves no more snapshots of calls that may only look slow, because they end "
                "in a jump to code without sleds; -fno-optimize-sibling-calls shows their ends");
    return earlier < most;
}

void trigger_call_ended(const struct log *log, const struct frame *frame, uint64_t time)
{
    const uint32_t id = frame_function(frame);
    const unsigned slow = *function_role(id) >> ROLE_SLOW_SHIFT;

    if (!slow || log->muted ||
        clock_ticks_to_ns(time - frame->stamp) <= session.selection.slow_ns[slow - 1])
        return;
    /* In a recursion the outermost call is slow too, and its snapshot will hold this one. */
    for (const struct frame *outer = frame - 1; outer->tag; outer--)
        if (frame_function(outer) == id)
            return;

    const bool lapsed = frame_ending(frame) == SLED_EVENT_LAPSE;

    if (lapsed && !(frame->frame_size & JUMP_WAS_SLOW) && !admit_doubtful())
        return;

    const struct name *name = *function_state(id) & FUNCTION_UNLOADED ? NULL : function_name(id);

    struct snapshot_request request = {
        .trigger = {time, frame->stamp, SLED_TRIGGER_SLOW, log->thread.thread, id, lapsed},
        .subject = name ? name->text : "a call",
        .announce = !session.options.quiet,
    };

    enqueue(&request, log);
}

static bool enter_flight(void)
{
    const struct backend *backend = session_enter();

    if (backend == &recorder_backend && session.options.mode == MODE_FLIGHT)
        return true;
    if (backend)
        session_leave();
    return false;
}

static void enqueue_for_signal(void)
{
    enqueue(&(struct snapshot_request){.trigger = {clock_ticks(), .reason = SLED_TRIGGER_SIGNAL},
                                       .announce = !session.options.quiet},
            NULL);
}

static void signal_job(struct thread *thread, void *unused)
{
    (void)thread, (void)unused;
    if (!enter_flight())
        return;
    watch.arrived = true;
    enqueue_for_signal();
    session_leave();
}

/* It stays after the session, so that a late signal does not kill the program. */
static void on_signal(int number)
{
    (void)number;
    thread_run(signal_job, NULL);
}

static bool holds_signal(signal_mask mask)
{
    return armed && session.options.signal && mask >> (session.options.signal - 1) & 1;
}

static void report_block(void)
{
    if (!__atomic_exchange_n(&watch.block_is_reported, true, __ATOMIC_RELAXED))
        message("the program blocks the signal in signal=, so that saves one snapshot at most, and "
                "late; use control=1 and 'sledctl PID snapshot'");
}

/* The signal stays where it is, since the program may yet read it from a signalfd. So any more of
   them go unseen. */
static void serve_waiting_signal(void)
{
    report_block();
    if (!__atomic_exchange_n(&watch.wait_is_served, true, __ATOMIC_RELAXED))
        enqueue_for_signal();
}

void trigger_check_signal(signal_mask blocked, uint64_t time)
{
    uint64_t due = __atomic_load_n(&watch.next_check, __ATOMIC_RELAXED);

    if (!holds_signal(~(signal_mask)0) || time < due ||
        !__atomic_compare_exchange_n(&watch.next_check, &due,
                                     time + clock_ns_to_ticks(SIGNAL_CHECK_NS), false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    watch.blocked_checks = holds_signal(blocked) ? watch.blocked_checks + 1 : 0;
    watch.waiting_checks =
        watch.blocked_checks && holds_signal(signals_pending()) ? watch.waiting_checks + 1 : 0;
    if (watch.waiting_checks > 1)
        serve_waiting_signal();
    else if (watch.blocked_checks > 2 && !watch.arrived && system_is_single_threaded())
        report_block();
}

void trigger_check_signal_at_exit(signal_mask blocked)
{
    if (holds_signal(blocked & signals_pending()))
        serve_waiting_signal();
    else if (holds_signal(blocked) && !watch.arrived)
        report_block();
}

void trigger_arm(const struct options *options)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK};
    struct sigaction present = {0};

    saver.admitted = saver.doubtful = saver.accepted = saver.taken = 0;
    saver.refused = saver.overflowed = saver.running = false;
    memset(&watch, 0, sizeof watch);
    armed &= options->mode == MODE_FLIGHT;
    if (!options->signal || options->mode != MODE_FLIGHT || !process.generation)
        return;
    sigaction(options->signal, NULL, &present);
    armed = present.sa_handler == SIG_DFL || present.sa_handler == on_signal;
    if (armed)
        sigaction(options->signal, &action, NULL);
    else
        message("the program already handles or ignores the signal in signal=, so it will save no "
                "snapshot; choose another, such as RTMIN+4");
}

void trigger_report_conflict(const struct options *options)
{
    struct sigaction present = {0};

    if (options->signal && options->mode == MODE_FLIGHT && armed &&
        sigaction(options->signal, NULL, &present) == 0 && present.sa_handler != on_signal)
        message("the program took over the signal in signal=, so from then on it saved no "
                "snapshot; choose another, such as RTMIN+4");
}

static void urgent_job(struct thread *thread, void *argument)
{
    struct urgent_request *urgent = argument;

    (void)thread;
    urgent->error = ENOTSUP;
    if (!enter_flight())
        return;
    thread_names_refresh();
    urgent->error = snapshot_save(
        &(const struct snapshot_request){.trigger = {clock_ticks(), .reason = SLED_TRIGGER_REQUEST},
                                         .path = urgent->path},
        urgent->saved_path);
    session_leave();
}

int trigger_now(const char *path, char *saved_path)
{
    struct urgent_request urgent = {.path = path, .error = ENOMEM};

    urgent.saved_path = saved_path;
    thread_run(urgent_job, &urgent);
    return urgent.error;
}
