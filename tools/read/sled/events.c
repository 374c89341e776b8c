/* Steps through a thread's chunks, and says where events are missing between them. */
#include "read/sled/events.h"

#include "common/abi/min_time.h"
#include "read/sled/early_calls.h"
#include "util/progress.h"
#include "util/xalloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The runtime applies min_time only as it saves a buffer. */
static bool needs_min_time(const struct trace *trace, const struct trace_chunk *chunk)
{
    return chunk->kind == SLED_CHUNK_BUFFER && trace->header.min_ticks;
}

static bool load(struct events *events, const struct trace_chunk *chunk)
{
    struct loaded_chunk loaded;

    if (!chunk_load(events->trace, chunk, events->buffer, &loaded))
        return false;
    if (needs_min_time(events->trace, chunk))
        loaded.count = sled_drop_short_calls(loaded.events, loaded.count,
                                             events->trace->header.min_ticks, loaded.events)
                           .count;

    const size_t count = loaded.count;

    /* Only of a saved buffer, which is the same if it is loaded again. */
    events->left_out_calls = events->wanted_from && chunk->kind == SLED_CHUNK_EVENTS
                                 ? early_calls_drop(&loaded, events->wanted_from)
                                 : 0;
    events->left_out_events = count - loaded.count;
    events->chunk = chunk;
    events->head = loaded.head;
    events->next = loaded.events;
    events->end = loaded.events + loaded.count;
    events->is_aside = false;
    return true;
}

/* Loads the first sound one among the copies of the next chunk, and passes the others. */
static bool load_any_copy(struct events *events)
{
    const struct trace_thread *thread = events->thread;
    const struct trace_chunk *first = &thread->chunks[events->chunks_used];
    bool loaded = false;

    progress_add(first->size);
    for (; events->chunks_used < thread->chunk_count &&
           thread->chunks[events->chunks_used].sequence == first->sequence;
         events->chunks_used++)
        loaded = loaded || load(events, &thread->chunks[events->chunks_used]);
    if (!loaded && !events->trace->running)
        notice(&events->trace->notices, TRACE_DAMAGED, "the events at byte %" PRIu64 " %s",
               first->offset,
               first->offset + first->size > events->trace->size ? "are cut off"
                                                                 : "fail their check");
    return loaded;
}

static void note_gap(struct events *events)
{
    if (!events->has_noted_gap)
        notice(&events->trace->notices, TRACE_WHOLE,
               "thread %" PRIu32 " went round its ring during the incident, so some of it is "
               "missing; raise buffer=",
               events->thread->id.tid);
    events->has_noted_gap = true;
}

static enum events_step next_chunk(struct events *events)
{
    struct trace *trace = events->trace;
    const bool starts_late =
        !events->chunks_used && events->thread->chunk_count && trace_keeps_latest(trace);
    const uint64_t expected =
        starts_late ? events->thread->chunks[0].sequence : events->head.sequence + 1;
    uint64_t unsound = 0;

    while (events->chunks_used < events->thread->chunk_count) {
        if (!load_any_copy(events)) {
            unsound++;
            continue;
        }
        if (events->head.sequence == expected)
            return EVENTS_CHUNK;
        if (trace->running)
            return EVENTS_END_EARLY;
        if (events->head.sequence - expected > unsound &&
            trace->header.features & SLED_TRACE_FEATURE_GAPS)
            note_gap(events);
        else if (events->head.sequence - expected > unsound)
            notice(&trace->notices, TRACE_DAMAGED,
                   "thread %" PRIu32 " lacks events before those at byte %" PRIu64,
                   events->thread->id.tid, events->chunk->offset);
        return EVENTS_AFTER_LOSS;
    }
    /* A running thread that had no buffer at the scan was in the middle of saving it. */
    if (!unsound && (!trace->running || !events->chunk || events->chunk->kind == SLED_CHUNK_BUFFER))
        return EVENTS_END;
    return trace->running ? EVENTS_END_EARLY : EVENTS_END_LOST;
}

enum events_step events_advance(struct events *events)
{
    const size_t resume_at = events->resume_at;

    events->resume_at = 0;
    if (events->is_stopped)
        return EVENTS_END_EARLY;
    if (!resume_at)
        return next_chunk(events);
    /* Exits that have come since would take away entries that have been played. */
    if (events->trace->running && !events->chunk->copy &&
        needs_min_time(events->trace, events->chunk))
        return EVENTS_END_EARLY;
    if (load(events, events->chunk)) {
        events->next = events->buffer->words + resume_at;
        return EVENTS_MORE;
    }
    if (events->trace->running)
        return EVENTS_END_EARLY;
    notice(&events->trace->notices, TRACE_DAMAGED,
           "the events at byte %" PRIu64 " changed while they were read", events->chunk->offset);
    return EVENTS_END_LOST;
}

void events_stop_early(struct events *events)
{
    events->next = events->end;
    events->is_stopped = true;
}

/* The event after `event`, which may be cut off by `end`. */
static const uint64_t *after(const uint64_t *event, const uint64_t *end)
{
    return event + MIN(1 + sled_event_payload_words(*event), (size_t)(end - event));
}

static bool is_event(const uint64_t *event, const uint64_t *end)
{
    return event < end && sled_event_kind(*event) != SLED_EVENT_NONE;
}

void events_set_aside(struct events *events, size_t words)
{
    const uint64_t *cut = events->next;

    if (events->is_aside)
        return;
    while (is_event(cut, events->end) && (size_t)(cut - events->next) < words)
        cut = after(cut, events->end);
    /* A MUTE is kept with the CLOSE before it. */
    if (is_event(cut, events->end) && sled_event_kind(*cut) == SLED_EVENT_EXTENDED)
        cut = after(cut, events->end);

    const size_t count = (size_t)(cut - events->next);

    events->resume_at = is_event(cut, events->end) ? (size_t)(cut - events->buffer->words) : 0;
    free(events->kept);
    events->kept = memcpy(xalloc_zeroed(count + 1, sizeof *cut), events->next, count * sizeof *cut);
    events->next = events->kept;
    events->end = events->kept + count;
    events->is_aside = true;
}

void events_free(struct events *events)
{
    free(events->kept);
    events->kept = NULL;
}

/* Reads on to the next event that has a time, and returns that, or 0. */
static uint64_t take_ticks(struct events *events)
{
    while (is_event(events->next, events->end)) {
        const uint64_t event = *events->next;
        const unsigned kind = sled_event_kind(event);

        events->next = after(events->next, events->end);
        if (kind == SLED_EVENT_EPOCH)
            events->head.epoch = (uint32_t)event;
        else if (event_has_time(event))
            return keymap_pair(events->head.epoch, (uint32_t)event);
    }
    return 0;
}

uint64_t events_first_ticks(const struct events *events)
{
    struct events ahead = *events;

    return take_ticks(&ahead);
}

uint64_t events_start_ticks(const struct events *events)
{
    const uint64_t *first = events->next;

    if (events->end - first > 3 && event_is_extended(*first, SLED_EXTENDED_OPEN) &&
        sled_event_payload_words(*first) >= 3)
        return first[3];
    return events_first_ticks(events);
}

static bool states_open(const struct events *events, uint32_t id)
{
    for (const uint64_t *event = events->next; events->end - event > 3;
         event = after(event, events->end)) {
        if (event_is_extended(*event, SLED_EXTENDED_VALUES))
            continue;
        if (!event_is_extended(*event, SLED_EXTENDED_OPEN))
            break;
        if (event[1] == id)
            return true;
    }
    return false;
}

/* In a flight recording, a CLOSE is the only sign that a thread has left a fiber. */
static bool closes_calls_before(struct events *events, uint64_t ticks)
{
    for (size_t i = 0; i < events->thread->chunk_count; i++) {
        if (!load(events, &events->thread->chunks[i]))
            continue;
        for (; is_event(events->next, events->end);
             events->next = after(events->next, events->end)) {
            const uint64_t event = *events->next;

            if (sled_event_kind(event) == SLED_EVENT_EPOCH)
                events->head.epoch = (uint32_t)event;
            else if (sled_event_kind(event) == SLED_EVENT_CLOSE)
                return keymap_pair(events->head.epoch, (uint32_t)event) < ticks;
        }
    }
    return false;
}

bool events_begin_in_slow_call(const struct events *events)
{
    const struct sled_trace_trigger *trigger = &events->trace->trigger;
    struct events ahead = *events;

    if (!sled_trigger_dates_call(trigger) || trigger->thread != events->thread->id.thread ||
        !trace_is_flight(events->trace) ||
        trigger->begin_ticks < events->trace->header.start_ticks || !events->thread->chunk_count ||
        !load(&ahead, events->thread->chunks))
        return false;

    const uint64_t start = events_start_ticks(&ahead);

    return start >= trigger->begin_ticks && start <= trigger->ticks &&
           states_open(&ahead, trigger->function) && !closes_calls_before(&ahead, trigger->ticks);
}

uint64_t events_last_ticks(const struct events *events)
{
    struct events last = *events;
    uint64_t latest = 0;

    for (size_t i = events->thread->chunk_count; !latest && i-- > 0;) {
        if (!load(&last, &events->thread->chunks[i]))
            continue;
        while (is_event(last.next, last.end)) {
            const uint64_t ticks = take_ticks(&last);

            latest = MAX(latest, ticks);
        }
    }
    return latest;
}
