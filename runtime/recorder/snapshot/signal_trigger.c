/* The signal's handler only starts a job. The rest watches for a program that keeps it from
 * running. */
#include "recorder/snapshot/signal_trigger.h"

#include "os/clock.h"
#include "os/message.h"
#include "os/fork_page.h"
#include "recorder/snapshot/saver.h"
#include "session/job.h"
#include "session/session.h"

#include <string.h>

enum {
    SIGNAL_CHECK_NS = 100000000,
};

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

static void enqueue_for_signal(void)
{
    saver_request(&(const struct cause){.trigger = {clock_ticks(), .reason = SLED_TRIGGER_SIGNAL}},
                  NULL, false);
}

static void signal_job(void)
{
    if (!saver_enter_flight())
        return;
    watch.arrived = true;
    enqueue_for_signal();
    session_leave();
}

/* It stays after the session, so that a late signal does not kill the program. */
static void on_signal(int number)
{
    (void)number;
    job_run_plain(signal_job);
}

static bool holds_signal(signal_mask mask)
{
    return armed && session_options()->signal && mask >> (session_options()->signal - 1) & 1;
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

void signal_trigger_check(signal_mask blocked, uint64_t time)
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

void signal_trigger_check_at_exit(signal_mask blocked)
{
    if (holds_signal(blocked & signals_pending()))
        serve_waiting_signal();
    else if (holds_signal(blocked) && !watch.arrived)
        report_block();
}

void signal_trigger_arm(const struct options *options)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK};
    struct sigaction present = {0};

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

void signal_trigger_report_conflict(const struct options *options)
{
    struct sigaction present = {0};

    if (options->signal && options->mode == MODE_FLIGHT && armed &&
        sigaction(options->signal, NULL, &present) == 0 && present.sa_handler != on_signal)
        message("the program took over the signal in signal=, so from then on it saved no "
                "snapshot; choose another, such as RTMIN+4");
}
