/* Fills, saves and renews a thread's buffer. */
#include "recorder/log/log.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "os/memory.h"
#include "os/lock.h"
#include "common/abi/min_time.h"
#include "common/text/text.h"
#include "recorder/log/store.h"
#include "recorder/file/clock_points.h"
#include "recorder/file/writer.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    MUTED_SIZE = 32 << 10,
    OPEN_WORDS = 4,
    PREEMPTION_WORDS = 3,
    NAMING_PERIOD_NS = 10000000, /* asking for the thread's name takes two system calls */
    EARLY_ENTRIES = 8,
    EARLY_BUFFERS = 3,
    /* What may be carried into a new buffer, as shares of it. */
    STATED_SHARE = 4,
    CARRIED_SHARE = 8,
    PARTIAL_SHARE = 2,
};

struct log_policy log_policy;

/* A window that still shows a file, perhaps the parent's, must not be written again. */
void log_drop_buffer(struct log *log)
{
    if (log->capacity &&
        sys_mmap(&(uintptr_t){(uintptr_t)log->window}, log->size, memory_protection,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) < 0)
        writer_out_of_memory();
    log->offset = 0;
    log->capacity = log->position.index = 0;
}

void log_join(struct log *log)
{
    static uint32_t trace, threads;

    log_drop_buffer(log);
    log->position.depth = log->stack = 0;
    log->sequence = log->stalls = 0;
    log->muted = false;
    log->history = NULL;
    log->early_entries = EARLY_ENTRIES;
    __atomic_store_n(&log->trace, writer_serial(), __ATOMIC_RELEASE);
    lock(LOCK_THREADS);
    threads = trace == log->trace ? threads + 1 : 1;
    trace = log->trace;
    log->thread.thread = threads;
    unlock(LOCK_THREADS);
    log->thread.tid = (uint32_t)sys_gettid();
}

/* The head's slot goes last, so that a reader sees all of the filling or none. */
static void revoke_claim(const struct log *log)
{
    const struct log_position at = log->position;
    uint64_t *const slot = &log->window->events[at.index];
    const uint16_t words = (uint16_t)(*slot >> 32);

    if (*slot != log_claim((uint32_t)at.generation << 16 | at.index, words) ||
        (uint32_t)at.index + words >= log->capacity)
        return;
    for (uint32_t i = words + 1U; i--;)
        __atomic_store_n(&slot[i], sled_event(SLED_EVENT_EPOCH, 0, log->epoch), __ATOMIC_RELEASE);
}

void log_catch_up(struct log *log, struct log_position cursor)
{
    struct log_position *at = &log->position;

    if (cursor.generation == at->generation && cursor.index >= at->index &&
        cursor.index <= log->capacity)
        *at = cursor;
    for (; at->index < log->capacity; at->index++) {
        if (sled_event_kind(log->window->events[at->index]) == SLED_EVENT_NONE)
            revoke_claim(log);

        const unsigned kind = sled_event_kind(log->window->events[at->index]);

        if (kind == SLED_EVENT_NONE)
            break;
        if (kind == SLED_EVENT_ENTRY)
            at->depth++;
        else if (sled_kind_ends_call(kind))
            at->depth--;
        else
            at->index =
                (uint16_t)(at->index + sled_event_payload_words(log->window->events[at->index]));
    }
}

bool log_name(struct log *log, const char *name)
{
    struct sled_trace_thread thread = {log->thread.thread, log->thread.tid, {0}};
    struct text text = text_in(thread.name, sizeof thread.name);

    text_format(&text, "%s", *log->given_name ? log->given_name : name);
    if (log->sequence && memcmp(&thread, &log->thread, sizeof thread) == 0)
        return true;
    log->thread = thread;
    if (!log_policy.store->name)
        return writer_append(SLED_CHUNK_THREAD, &thread, sizeof thread);
    log_policy.store->name(log);
    return true;
}

static bool name_after_caller(struct log *log, uint64_t time, bool at_once)
{
    char name[32] = {0};

    if (!at_once && time < log->next_naming)
        return true;
    log->next_naming = time + clock_ns_to_ticks(NAMING_PERIOD_NS);
    if ((uint32_t)sys_gettid() != log->thread.tid && log->sequence)
        return true;
    sys_prctl(PR_GET_NAME, name);
    return log_name(log, name);
}

bool log_check_name(struct log *log, uint64_t time)
{
    const bool early = log->early_entries != 0;

    log->early_entries -= early;
    return !log->sequence || name_after_caller(log, time, early);
}

static void put(struct log *log, uint64_t event)
{
    __atomic_store_n(&log->window->events[log->position.index++], event, __ATOMIC_RELEASE);
}

static void empty(struct log *log)
{
    uint64_t *slots = log->window->events;
    const size_t capacity = (log->size - sizeof *log->window) / sizeof *slots - 1;

    if (++log->position.generation == 0)
        log->position.generation = 1;
    log->position.index = 0;
    log->capacity = (uint32_t)capacity;
    machine_number_words(slots, (uint64_t)log->position.generation << 16, capacity);
    /* The last slot is never empty, which is how the fast path finds the buffer full. */
    slots[capacity] = 0;
}

/* Takes the space for a VALUES from `*spare`, if that has enough. */
static bool fit_values(struct open_values values, uint32_t *spare)
{
    if (!values.count || values.count >= *spare)
        return false;
    *spare -= 1U + values.count;
    return true;
}

/* Space for values goes first to the calls that are watched, and among equals to the outermost. */
static void state_open_calls(struct log *log, uint32_t depth, uint64_t time)
{
    const uint32_t share = log->capacity / STATED_SHARE;
    const uint32_t stated = (uint32_t)least(depth, share / OPEN_WORDS);
    uint32_t for_watched = (uint32_t)most(share, 1 + LOG_MOST_VALUE_WORDS), for_rest = for_watched;

    for (uint32_t at = 0; at < stated; at++) {
        const struct open_values values = log_policy.open_values(at + 1);

        if (values.is_watched)
            fit_values(values, &for_rest);
    }
    for (uint32_t at = 0; at < stated; at++) {
        const struct open_values values = log_policy.open_values(at + 1);

        put(log, sled_extended_event(SLED_EXTENDED_OPEN, OPEN_WORDS - 1, time));
        put(log, log_policy.open_function(at + 1));
        put(log, at);
        put(log, time);
        if (!fit_values(values, values.is_watched ? &for_watched : &for_rest))
            continue;
        put(log, sled_extended_event(SLED_EXTENDED_VALUES, values.count, time));
        for (uint16_t i = 0; i < values.count; i++)
            put(log, values.words[i]);
    }
}

/* Begins the next buffer with `count` words of entries, values and stalls, held back from the last.
 */
static bool renew(struct log *log, const uint64_t *held, uint32_t count, uint64_t time)
{
    uint32_t depth = log->position.depth;

    for (size_t i = 0; i < count; i += 1 + sled_event_payload_words(held[i]))
        depth -= sled_event_kind(held[i]) == SLED_EVENT_ENTRY;
    if (!log_policy.store->provide(log))
        return false;
    log->epoch = (uint32_t)(time >> 32);
    empty(log);
    if (log_policy.store->stands_alone)
        state_open_calls(log, depth, count ? time >> 32 << 32 | (uint32_t)held[0] : time);
    for (uint32_t i = 0; i < count; i++)
        put(log, held[i]);
    buffer_publish(log->window, (struct sled_events_head){log->thread.thread, log->stack,
                                                          ++log->sequence, depth, log->epoch});
    return true;
}

/* Until the store has the events, the buffer stands in for them. */
static bool save(struct log *log, const struct batch *batch)
{
    if (!log_policy.store->save(log, batch))
        return false;
    buffer_withdraw(log->window);
    return true;
}

/* How many of the `unsettled` words before `end` begin with an entry that may yet prove short. */
static uint32_t count_held(const struct log *log, const uint64_t *end, size_t unsettled,
                           uint64_t time)
{
    const uint64_t *held = NULL;
    uint64_t limit = writer_min_ticks();

    for (const uint64_t *at = end - unsettled; at < end; at += 1 + sled_event_payload_words(*at))
        limit += sled_event_is_extended(*at, SLED_EXTENDED_STALL) ? at[1] : 0;
    for (const uint64_t *at = end - unsettled; at < end; at += 1 + sled_event_payload_words(*at)) {
        const bool is_entry = sled_event_kind(*at) == SLED_EVENT_ENTRY;
        const bool is_stall = sled_event_is_extended(*at, SLED_EXTENDED_STALL);

        limit -= is_stall ? at[1] : 0;
        /* A stall waits for the next, or each buffer would leave a chunk. But open calls cannot be
           stated before it, for want of a time. */
        if (is_entry && (uint32_t)time - (uint32_t)*at >= limit)
            held = NULL;
        else if (!held && end - at <= log->capacity / CARRIED_SHARE &&
                 (is_entry || (is_stall && !log_policy.store->stands_alone)))
            held = at;
    }
    return held ? (uint32_t)(end - held) : 0;
}

/* Saves only the calls that took min_time. The last entries may yet prove short, so unless `renews`
   is false, they are held back for the next buffer. */
static __attribute__((noinline)) bool turn_over_long_calls(struct log *log, uint64_t time,
                                                           bool renews)
{
    struct {
        struct sled_events_head head;
        uint64_t events[LOG_SMALL_WINDOW_SIZE / sizeof(uint64_t)];
    } copy;
    const struct sled_kept kept = sled_drop_short_calls(log->window->events, log->position.index,
                                                        writer_min_ticks(), copy.events);
    uint32_t held = 0;

    copy.head = log->window->head;
    if (renews && log_policy.store->takes_partial_batches &&
        kept.count < log->capacity / PARTIAL_SHARE) {
        if (!save(log, &(const struct batch){&copy.head, kept.count, time, false}))
            return false;
        empty(log);
        for (size_t i = 0; i < kept.count; i++)
            put(log, copy.events[i]);
        buffer_publish(log->window, copy.head);
        return true;
    }
    if (renews && log->epoch == time >> 32)
        held = count_held(log, copy.events + kept.count, kept.unsettled, time);
    if (kept.count == held) {
        buffer_withdraw(log->window);
        log->sequence--;
    } else if (!save(log, &(const struct batch){&copy.head, kept.count - held, time, true})) {
        return false;
    }
    return !renews || renew(log, copy.events + kept.count - held, held, time);
}

static bool turn_over(struct log *log, uint64_t time, bool renews)
{
    if (!name_after_caller(log, time, !renews || log->sequence < EARLY_BUFFERS))
        return false;
    if (log->offset && writer_min_ticks())
        return turn_over_long_calls(log, time, renews);
    if (log->offset &&
        !save(log, &(const struct batch){&log->window->head, log->position.index, time, true}))
        return false;
    return !renews || renew(log, NULL, 0, time);
}

bool log_reserve(struct log *log, uint32_t words, uint64_t time)
{
    if (log->position.index + words + 1 > log->capacity) {
        log_begin_stall(log, time);
        if (log->capacity)
            log_policy.observe(log->window->events, log->position.index);
        if (log->muted)
            empty(log);
        else if (!turn_over(log, time, true))
            return false;
    }
    if (log->epoch != time >> 32) {
        log->epoch = (uint32_t)(time >> 32);
        put(log, sled_event(SLED_EVENT_EPOCH, 0, log->epoch));
    }
    log->latest = time;
    return clock_points_keep(time);
}

bool log_event(struct log *log, unsigned kind, uint32_t value, uint64_t time)
{
    if (!log_reserve(log, 1, time))
        return false;
    put(log, sled_event(kind, value, time));
    return true;
}

bool log_extended(struct log *log, enum sled_extended_type type, const uint64_t *payload,
                  uint16_t words, uint64_t time)
{
    if (!log_reserve(log, 1U + words, time))
        return false;
    /* The payload first: until its head is there, a reader stops short of it. */
    memcpy(&log->window->events[log->position.index + 1], payload, words * sizeof *payload);
    put(log, sled_extended_event(type, words, time));
    log->position.index = (uint16_t)(log->position.index + words);
    return true;
}

void log_begin_stall(struct log *log, uint64_t time)
{
    if (!log->muted && !log->stalls++)
        log->stall_start = time;
}

/* The recorder did not hold up a thread that was only waiting for a processor. Where in the stall
   that was is not known, so it is put first. */
static bool take_out_preemption(struct log *log, uint64_t ticks, uint64_t now)
{
    const uint64_t end = log->stall_start + ticks, payload[PREEMPTION_WORDS - 1] = {0, ticks};

    if (!ticks || end > now || log->stall_start >> 32 != now >> 32)
        return true;
    log->stall_start = end;
    return log_extended(log, SLED_EXTENDED_OFF_CPU, payload, SLED_COUNT(payload), end);
}

bool log_end_stall(struct log *log)
{
    if (!log->capacity || log->muted)
        log->stalls = 0;
    if (!log->stalls)
        return true;

    const uint32_t stalls = log->stalls;
    const bool is_after_events = log->latest <= log->stall_start;

    if (!log_reserve(log, 1 + PREEMPTION_WORDS + SLED_STALL_WORDS + LOG_ENTRY_WORDS, clock_ticks()))
        return false;

    const uint64_t preempted = log_policy.stall_ends ? log_policy.stall_ends() : 0;
    const uint64_t now = clock_ticks();

    /* A new buffer begins with events of its own. */
    if (is_after_events && log->stalls == stalls && !take_out_preemption(log, preempted, now))
        return false;

    const uint64_t payload[] = {now > log->stall_start ? now - log->stall_start : 0, log->stalls};

    log->stalls = 0;
    return log_extended(log, SLED_EXTENDED_STALL, payload, SLED_COUNT(payload), now);
}

bool log_mute(struct log *log)
{
    if (!log_release(log))
        return false;
    log->muted = true;
    log->size = MUTED_SIZE;
    return true;
}

void log_unmute(struct log *log)
{
    log_drop_buffer(log);
    log->muted = false;
}

bool log_release(struct log *log)
{
    if (log->trace != writer_serial()) {
        log_drop_buffer(log);
        return true;
    }

    const uint64_t offset = log->offset;

    if (offset && !turn_over(log, clock_ticks(), false))
        return false;
    log_drop_buffer(log);
    if (offset)
        log_policy.store->release(log, offset);
    return true;
}
