/* The kernel tells where a sleeping thread stands, and its clock whether it has stirred since. */
#include "recorder/samples/subjects.h"

#include "os/clock.h"
#include "os/tasks.h"
#include "recorder/samples/capture.h"
#include "recorder/samples/running.h"
#include "recorder/stores/sample_store.h"

#include <string.h>

enum {
    /* Each is locked memory, and interrupts a thread. */
    MOST_RINGS = 4,
    /* With fewer, the unwinding has not got out of libc. */
    FEWEST_FRAMES = 4,
};

static struct subject {
    struct sighted_thread thread; /* its number is 0 if this is free */
    uint64_t run_ns;              /* its clock, at the latest look */
    uint64_t place;               /* in the store, of its sample if it was asleep then; or 0 */
    bool is_obscure;              /* it was asleep, and could not be unwound to its start */
    struct running running;
} subjects[OVERDUE_MOST_THREADS];

static struct running keeper;

static bool is_overdue(const struct sighted_thread *thread)
{
    return thread->rank == UINT64_MAX;
}

/* What a forked child finds in `keeper` is not mapped there. */
void subjects_begin(bool will_sample)
{
    keeper = (struct running){0};
    if (will_sample)
        running_prepare(&keeper);
}

void subjects_end(void)
{
    running_close(&keeper);
}

void subjects_release(void)
{
    for (size_t i = 0; i < SLED_COUNT(subjects); i++)
        running_close(&subjects[i].running);
}

void subjects_reset(bool is_forked)
{
    if (!is_forked)
        subjects_release();
    memset(subjects, 0, sizeof subjects);
}

static void stop(struct subject *subject)
{
    running_drain(&subject->running, &subject->thread);
    running_close(&subject->running);
}

void subjects_rest(void)
{
    for (size_t i = 0; i < SLED_COUNT(subjects); i++)
        stop(&subjects[i]);
}

static struct subject *subject_numbered(uint32_t number)
{
    for (size_t i = 0; i < SLED_COUNT(subjects); i++)
        if (subjects[i].thread.number == number)
            return &subjects[i];
    return NULL;
}

static void follow(const struct overdue *overdue)
{
    bool stays[OVERDUE_MOST_THREADS] = {false};

    for (size_t i = 0; i < overdue->count; i++) {
        const struct subject *subject = subject_numbered(overdue->threads[i].number);

        if (subject)
            stays[subject - subjects] = true;
    }
    for (size_t i = 0; i < SLED_COUNT(subjects); i++) {
        if (!stays[i]) {
            stop(&subjects[i]);
            subjects[i] = (struct subject){0};
        }
    }
    for (size_t i = 0; i < overdue->count; i++) {
        struct subject *subject = subject_numbered(overdue->threads[i].number);

        (subject ? subject : subject_numbered(0))->thread = overdue->threads[i];
    }
}

/* An overdue thread takes the ring of one that is not. */
static bool find_room(const struct subject *needy)
{
    struct subject *spare = NULL;
    unsigned rings = 0;

    for (struct subject *at = subjects; at < subjects + SLED_COUNT(subjects); at++) {
        rings += at->running.ring != NULL;
        if (at->running.ring &&
            (at->place || (is_overdue(&needy->thread) && !is_overdue(&at->thread))))
            spare = at;
    }
    if (rings == MOST_RINGS && spare)
        stop(spare);
    return rings < MOST_RINGS || spare;
}

static void sample_running(struct subject *subject, struct round *round)
{
    if (subject->running.ring && subject->running.period_ns == round->period_ns)
        return;
    if (!keeper.ring ||
        ((subject->running.ring || find_room(subject)) &&
         !running_open(&subject->running, (pid_t)subject->thread.tid, round->period_ns)))
        round->needs_tripwire = true;
}

static void sample_blocked(struct subject *subject, const struct task_position *position,
                           const struct round *round)
{
    const uint64_t now = clock_ticks();
    struct register_file registers = {.pc = position->pc};
    struct sample sample;
    struct view view;

    sample.head = (struct sled_sample){SLED_SAMPLE_BLOCKED, .thread = subject->thread.number,
                                       .ticks = now, round->since, now};
    register_set(&registers, TARGET_DWARF_SP, position->sp);
    view_open_by_kernel(&view);

    const bool is_taken = capture_other(&sample, &subject->thread.top, &view, &registers);

    if (task_has_moved((pid_t)subject->thread.tid, position))
        return;
    subject->run_ns = position->run_ns;
    subject->is_obscure = !is_taken || !(sample.head.flags & SLED_SAMPLE_WHOLE);
    if (is_taken && (!subject->is_obscure || sample.head.count >= FEWEST_FRAMES) &&
        !capture_ends_in_runtime(&sample))
        subject->place = sample_store_add(&sample.head);
}

static void sample_one(struct subject *subject, struct round *round)
{
    const pid_t tid = (pid_t)subject->thread.tid;
    const uint64_t now = clock_ticks(), run_ns = task_run_time(tid), ran = run_ns - subject->run_ns;
    struct task_position position;

    round->interrupts += running_drain(&subject->running, &subject->thread);
    if (!ran && (subject->place ? sample_store_extend(subject->place, now) : subject->is_obscure))
        return;
    subject->run_ns = run_ns;
    subject->place = 0;
    subject->is_obscure = false;

    /* Asking costs more than reading the clock. */
    const bool was_busy =
        subject->running.ring && ran > clock_ticks_to_ns(now - round->since) / 10 * 9;
    const enum task_state state = was_busy ? TASK_RUNNING : task_locate(tid, &position);

    if (state == TASK_STILL)
        sample_blocked(subject, &position, round);
    else if (state == TASK_HIDDEN && !ran)
        subject->is_obscure = true;
    else if (state != TASK_GONE)
        sample_running(subject, round);
}

void subjects_sample(const struct overdue *overdue, struct round *round)
{
    follow(overdue);
    for (struct subject *at = subjects; at < subjects + SLED_COUNT(subjects); at++) {
        if (at->thread.number && is_overdue(&at->thread)) {
            sample_one(at, round);
            round->needs_tripwire |= at->is_obscure;
        }
    }
    for (struct subject *at = subjects; at < subjects + SLED_COUNT(subjects); at++) {
        if (!at->thread.number || is_overdue(&at->thread))
            continue;
        if (round->takes_others || at->place)
            sample_one(at, round);
        else
            stop(at);
    }
}
