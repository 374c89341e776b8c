/* Chooses each thread's method, and makes one event of what that and the ledger say. */
#include "recorder/off_cpu/off_cpu.h"

#include "os/signals.h"
#include "recorder/file/writer.h"
#include "recorder/log/thread_log.h"
#include "recorder/off_cpu/ledger.h"
#include "recorder/off_cpu/own_clocks.h"
#include "recorder/off_cpu/switch_ring.h"

#include <pthread.h>

enum {
    /* A reading that takes longer was itself preempted, and is made again. */
    LONGEST_READING_NS = 100000,
    MOST_READINGS = 3,
};

struct watch {
    enum {
        WATCH_NONE,
        WATCH_RING,
        WATCH_CLOCKS,
    } method;
    struct schedstat schedstat;
    struct sled_clock_point point; /* of the last reading */
    uint64_t last_event;
    bool has_started;
    bool is_lent;  /* at the last reading, to a child of vfork */
    uint64_t lent; /* the waiting that such a child has recorded for it */
    struct ledger ledger;
    struct own_clocks clocks;
    struct switch_ring ring;
    /* A signal handler may have joined this trace while the fast path was about to look at it. */
    struct switch_ring earlier_ring;
};

_Static_assert(sizeof(struct watch) <= THREAD_PART_SIZE, "a thread has space for its watch");

static bool is_wanted;
static pid_t own_pid;
static uint64_t stated_features;

static struct watch *watch_of(const struct thread *thread)
{
    return thread_part(thread, THREAD_SLOT_OFF_CPU);
}

static void free_watch(struct thread *thread)
{
    switch_ring_close(&watch_of(thread)->ring);
    switch_ring_close(&watch_of(thread)->earlier_ring);
    schedstat_close(&watch_of(thread)->schedstat);
}

static void begin_child(void)
{
    if (!process.generation)
        schedstat_close_all();
    /* A signal handler may have forked while the fast path was about to look at the ring. */
    if (hot.thread && watch_of(hot.thread)->ring.page) {
        const signal_mask mask = signals_block();

        switch_ring_retire_parents(&watch_of(hot.thread)->ring);
        signals_restore(mask);
    }
}

void off_cpu_init(void)
{
    static const struct thread_part part = {THREAD_SLOT_OFF_CPU, .free = free_watch};

    threads_add_part(&part);
    pthread_atfork(NULL, NULL, begin_child);
}

void off_cpu_begin(const struct options *options)
{
    is_wanted = options->waits && options->mode != MODE_PROFILE;
    stated_features = 0;
    schedstat_close_all();
    if (!is_wanted)
        return;
    own_pid = sys_getpid();
    writer_add_features(SLED_TRACE_FEATURE_WAITS);
    switch_rings_begin();
}

static void retire_ring(struct thread *thread)
{
    switch_ring_retire(&watch_of(thread)->ring);
}

void off_cpu_end(void)
{
    threads_visit(retire_ring);
    switch_rings_end();
    schedstat_close_all();
}

static void state_feature(uint64_t feature)
{
    if (!(__atomic_load_n(&stated_features, __ATOMIC_RELAXED) & feature)) {
        writer_add_features(feature);
        __atomic_or_fetch(&stated_features, feature, __ATOMIC_RELAXED);
    }
}

static void open_ledger(struct watch *watch, const struct totals *totals)
{
    if (!totals->has_queued)
        state_feature(SLED_TRACE_FEATURE_NO_QUEUEING);
    watch->ledger = (struct ledger){.opening = *totals};
}

static void note_event(struct watch *watch, uint64_t time)
{
    if (time > watch->last_event)
        watch->last_event = time;
}

static bool is_due(const struct watch *watch, uint64_t time)
{
    if (watch->method == WATCH_RING)
        return switch_ring_has_news(&watch->ring);
    return time >= watch->clocks.period_end ||
           excess_over(time, watch->last_event) > watch->clocks.long_gap;
}

/* Finds what came between the last event and `watch->point`. Returns the time for the next event,
   with no switch between that point and it. */
static uint64_t read_own(struct watch *watch, struct off_ticks *off)
{
    bool is_whole = true, is_pure = true, has_totals, is_disturbed;
    struct totals totals = {0};
    unsigned readings = 0;
    uint64_t time;

    do {
        if (watch->method == WATCH_RING)
            is_whole &= switch_ring_read(&watch->ring, &watch->point, off);
        else
            is_pure &= own_clocks_read(&watch->clocks, &watch->point, watch->last_event, off);
        watch->last_event = watch->point.ticks;
        has_totals = !is_whole || !is_pure || ledger_is_due(&watch->ledger, watch->point, off);
        if (has_totals)
            totals = totals_read(&watch->schedstat, watch->point);
        time = clock_ticks();
        is_disturbed = watch->method == WATCH_RING
                           ? switch_ring_has_news(&watch->ring)
                           : clock_ticks_to_ns(time - watch->point.ticks) > LONGEST_READING_NS;
    } while (is_disturbed && ++readings < MOST_READINGS);
    if (!is_whole)
        ledger_find_lost(&watch->ledger, &totals, off);
    if (has_totals && !ledger_find_queueing(&watch->ledger, &totals, off) &&
        !(is_whole && is_pure)) {
        off->unclassified += off->waiting;
        off->waiting = 0;
    }
    if (has_totals)
        open_ledger(watch, &totals);
    else
        ledger_add(&watch->ledger, off);
    if (!is_disturbed)
        watch->last_event = time;
    return watch->last_event;
}

static void start_watch(struct watch *watch)
{
    watch->has_started = true;
    if (switch_ring_open(&watch->ring)) {
        watch->method = WATCH_RING;
    } else {
        watch->method = WATCH_CLOCKS;
        own_clocks_start(&watch->clocks, &watch->point);
    }
    watch->last_event = clock_ticks();
    /* This opens the ledger. */
    read_own(watch, &(struct off_ticks){0});
    state_feature(watch->method == WATCH_RING ? SLED_TRACE_FEATURE_SWITCH_RECORDS
                                              : SLED_TRACE_FEATURE_OWN_CLOCKS);
}

/* A child of vfork has the thread's memory, but clocks and descriptors of its own. The thread waits
   meanwhile, since some time before the child's first reading. */
static uint64_t read_as_borrower(struct watch *watch, struct off_ticks *off)
{
    const uint64_t now = clock_ticks(), gap = excess_over(now, watch->last_event);

    *(watch->is_lent ? &off->waiting : &off->unclassified) = gap;
    watch->lent += off->waiting;
    watch->is_lent = true;
    return watch->last_event = now;
}

static uint64_t take_reading(struct watch *watch, struct off_ticks *off)
{
    if (sys_getpid() != own_pid)
        return read_as_borrower(watch, off);
    if (watch->has_started) {
        read_own(watch, off);
    } else {
        off->unclassified = excess_over(clock_ticks(), watch->last_event);
        start_watch(watch);
    }

    const uint64_t unplaced = least_of(off->unplaced, watch->lent);

    off->unplaced -= unplaced;
    off->waiting = excess_over(off->waiting, watch->lent - unplaced);
    watch->lent = 0;
    watch->is_lent = false;
    return watch->last_event;
}

void off_cpu_join(struct thread *thread)
{
    struct watch *watch = watch_of(thread);
    struct switch_ring ring = watch->ring;

    switch_ring_close(&watch->earlier_ring);
    switch_ring_retire(&ring);
    schedstat_close(&watch->schedstat);
    *watch = (struct watch){.earlier_ring = ring};
    thread->lookout.progress.word = 0;
    if (!is_wanted)
        return;
    /* Until it has started, these clocks are always due. */
    watch->method = WATCH_CLOCKS;
    watch->last_event = clock_ticks();
    take_reading(watch, &(struct off_ticks){0});
}

bool off_cpu_record(struct thread *thread, uint64_t *time)
{
    struct watch *watch = watch_of(thread);
    struct log *log = thread_log(thread);
    struct off_ticks off = {0};

    if (watch->method == WATCH_NONE)
        return true;
    note_event(watch, log->latest);
    if (!is_due(watch, *time)) {
        watch->last_event = *time;
        return true;
    }
    *time = take_reading(watch, &off);

    const uint64_t payload[] = {off.waiting, off.preempted, off.unclassified, off.unplaced};
    const uint16_t words = off.unplaced ? 4 : off.unclassified ? 3 : 2;

    return !(off.waiting | off.preempted | off.unclassified | off.unplaced) ||
           log_extended(log, SLED_EXTENDED_OFF_CPU, payload, words, *time);
}

/* Takes in what recorder/brief_absence.c has recorded. */
static void catch_up(struct thread *thread)
{
    struct watch *watch = watch_of(thread);
    const union ring_progress progress = thread->lookout.progress;
    const uint64_t event = progress.length ? thread_log(thread)->window->events[progress.slot] : 0;
    const bool is_revoked = sled_event_kind(event) != SLED_EVENT_EXTENDED;
    const struct off_ticks recorded =
        switch_ring_pass(&watch->ring, progress.seen - (is_revoked ? progress.length : 0));

    ledger_add(&watch->ledger, &recorded);
}

bool off_cpu_take_over(struct thread *thread, uint64_t *time)
{
    const uint32_t last = thread->lookout.deadline - thread->lookout.gap;

    if (watch_of(thread)->method == WATCH_CLOCKS)
        note_event(watch_of(thread), (uint64_t)thread_log(thread)->epoch << 32 | last);
    else if (watch_of(thread)->method == WATCH_RING)
        catch_up(thread);
    return off_cpu_record(thread, time);
}

uint64_t off_cpu_pass_stall(void)
{
    struct watch *watch = watch_of(hot.thread);
    struct off_ticks off = {0};

    if (watch->method != WATCH_NONE && is_due(watch, clock_ticks()))
        take_reading(watch, &off);
    return off.preempted;
}

uint32_t off_cpu_hand_back(struct thread *thread)
{
    struct watch *watch = watch_of(thread);
    const struct log *log = thread_log(thread);

    if (watch->method == WATCH_NONE)
        return 0;
    note_event(watch, log->latest);
    if (watch->method == WATCH_RING) {
        thread->lookout = (struct lookout){.head = (const uint32_t *)&watch->ring.page->data_head,
                                           .progress.seen = (uint32_t)watch->ring.tail,
                                           .allowance = ledger_space(&watch->ledger),
                                           .allowed_until = ledger_expiry(&watch->ledger)};
        return HOT_WATCHED;
    }

    const uint64_t due = excess_over(watch->clocks.period_end, (uint64_t)log->epoch << 32);

    thread->lookout =
        (struct lookout){.deadline = (uint32_t)(watch->last_event + watch->clocks.long_gap),
                         .gap = (uint32_t)watch->clocks.long_gap,
                         .due = (uint32_t)least_of(due, UINT32_MAX)};
    return HOT_WATCHED;
}
