/* Naming a descriptor takes microseconds, far more than a quick call may lose. So only slow and
   failed calls always get a name, and the rest draw on an allowance. */
#include "blocking/outcome.h"

#include "blocking/closings.h"
#include "common/text/text.h"
#include "os/clock.h"
#include "recorder/slow_path.h"
#include "session/state.h"

#include <errno.h>
#include <string.h>

enum {
    SLOW_NS = 200 * 1000,
    /* An allowance gains one name in this time, and can save up so many. */
    REFILL_NS = 10 * 1000 * 1000,
    SAVED_NAMES = 1000,

    HEAD_WORDS = offsetof(struct outcome, name) / sizeof(uint64_t),
};

/* The process's, so that its cost does not grow with the threads. */
struct allowance {
    uint64_t next_due; /* in ticks; the further in the past, the more is saved */
};

struct lookup {
    char *name;
    int descriptor;
};

static uint64_t slow_ticks, refill_ticks, too_short_ticks;
static bool keeps_names;
/* A close is named before it is known to be slow, so reads and writes must not use up its share. */
static struct allowance for_quick_calls, for_closes;

void outcomes_start(void)
{
    slow_ticks = clock_ns_to_ticks(SLOW_NS);
    refill_ticks = clock_ns_to_ticks(REFILL_NS);
    too_short_ticks = clock_ns_to_ticks(session_options()->min_time) / 2;
    keeps_names = session_options()->mode != MODE_PROFILE;
    for_quick_calls = for_closes = (struct allowance){0};
}

/* Threads that race may share one draw, which does no harm. */
static bool draw(struct allowance *allowance, uint64_t now)
{
    const uint64_t due = __atomic_load_n(&allowance->next_due, __ATOMIC_RELAXED);

    if (LIKELY(due > now))
        return false;

    const uint64_t most = SAVED_NAMES * refill_ticks;

    __atomic_store_n(&allowance->next_due, (now - due > most ? now - most : due) + refill_ticks,
                     __ATOMIC_RELAXED);
    return true;
}

/* An outcome would keep a call that min_time is to drop. */
static bool is_too_short(const struct libcall *call)
{
    return too_short_ticks && clock_ticks() - call->began < too_short_ticks;
}

static bool look_up_job(struct log *log, uint64_t time, const void *argument)
{
    const struct lookup *lookup = argument;

    name_descriptor(lookup->name, lookup->descriptor);
    log_begin_stall(log, time);
    return true;
}

static void look_up(struct outcome *outcome)
{
    slow_path_write(look_up_job, &(const struct lookup){outcome->name, (int)outcome->descriptor});
}

static void begin(struct outcome *outcome, int descriptor, int error)
{
    outcome->descriptor = descriptor;
    outcome->error = (uint64_t)error;
    outcome->name[0] = '\0';
}

static void note(const struct libcall *call, struct outcome *outcome)
{
    const size_t length = strlen(outcome->name), size = round_up(length, sizeof(uint64_t));

    outcome->length = length;
    memset(outcome->name + length, 0, size - length);
    if ((length || outcome->error || outcome->descriptor >= 0) && !is_too_short(call))
        libcall_note(call, SLED_EXTENDED_OUTCOME, (const uint64_t *)outcome,
                     (uint16_t)(HEAD_WORDS + size / sizeof(uint64_t)));
}

void outcome_of_error(const struct libcall *call, int descriptor, int error)
{
    if (error && !is_too_short(call))
        libcall_note(call, SLED_EXTENDED_OUTCOME,
                     (const uint64_t[HEAD_WORDS]){(uint64_t)descriptor, (uint64_t)error, 0},
                     HEAD_WORDS);
}

static __attribute__((noinline)) void note_named(const struct libcall *call, int descriptor,
                                                 int error, uint32_t closed)
{
    struct outcome outcome;

    begin(&outcome, descriptor, error);
    look_up(&outcome);
    if (closings_of(descriptor) != closed)
        outcome.name[0] = '\0';
    note(call, &outcome);
}

void outcome_of_descriptor(struct libcall *call, int descriptor, int error, uint32_t closed)
{
    const uint64_t ticks = libcall_duration(call);

    if (ticks < too_short_ticks)
        return;
    if (keeps_names && descriptor >= 0 &&
        (ticks >= slow_ticks || (error && error != EAGAIN) || draw(&for_quick_calls, call->ended)))
        note_named(call, descriptor, error, closed);
    else
        outcome_of_error(call, descriptor, error);
}

/* The first moment at which outcome_of_descriptor would name a call that has succeeded. */
static uint64_t unnamed_until(const struct libcall *call)
{
    const uint64_t due = __atomic_load_n(&for_quick_calls.next_due, __ATOMIC_RELAXED);
    const uint64_t slow = call->began + slow_ticks, kept = call->began + too_short_ticks;
    const uint64_t named = due < slow ? due : slow;

    return named > kept ? named : kept;
}

bool outcome_leave_unnamed(struct libcall *call, bool has_descriptor)
{
    return libcall_leave_plainly(call,
                                 has_descriptor && keeps_names ? unnamed_until(call) : UINT64_MAX);
}

void outcome_of_path(const struct libcall *call, int descriptor, int error, const char *path)
{
    struct outcome outcome;

    begin(&outcome, descriptor, error);
    if (keeps_names)
        name_text(outcome.name, path, !error || error == ENOENT);
    note(call, &outcome);
}

void outcome_of_address(const struct libcall *call, int descriptor, int error, const void *address,
                        size_t size)
{
    struct outcome outcome;

    begin(&outcome, descriptor, error);
    if (keeps_names)
        name_address(outcome.name, address, size, !error);
    note(call, &outcome);
}

void outcome_of_lookup(const struct libcall *call, int error, const char *host, bool has_failed)
{
    struct outcome outcome;

    begin(&outcome, -1, error);
    /* It may have lain in the resolver's last answer, which this one replaces. */
    name_text(outcome.name, host, false);

    struct text text = {outcome.name, NAME_SIZE, strlen(outcome.name), false};

    if (has_failed && !error)
        text_format(&text, "%s(lookup failed)", text.length ? " " : "");
    note(call, &outcome);
}

void outcome_before_close(struct outcome *outcome, int descriptor)
{
    begin(outcome, descriptor, 0);
    if (keeps_names && descriptor >= 0 && session_options()->waits &&
        draw(&for_closes, clock_ticks()))
        look_up(outcome);
}

void outcome_of_close(const struct libcall *call, struct outcome *outcome, int error)
{
    outcome->error = (uint64_t)error;
    note(call, outcome);
}
