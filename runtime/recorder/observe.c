/* Under a budget every event is looked at, unless hardly any can be dropped. Without one, a sample
   is enough for the advice. */
#include "recorder/observe.h"

#include "common/abi/coroutine.h"
#include "os/clock.h"
#include "recorder/ages.h"
#include "session/state.h"
#include "session/thread.h"

enum {
    ADVICE_STRIDE = 127,
    GLANCE_PART = 16,
    /* Enough that a coarse clock, or a processor that reorders, cannot flatter them much. */
    RUN_EVENTS = 8,
    JUMP_EVENTS = 2,  /* a jump costs as much as so many, since its target must be found */
    PIECE_EVENTS = 3, /* and what is said of a coroutine, in C */
    UNMARKED_PIECE_EVENTS = 30, /* or with a system call */
    RUN_WORDS = 1024,           /* of each buffer are searched for one */
};

struct census {
    size_t calls;
    size_t call_events;
    size_t library_events;
    size_t annotations;
};

static bool is_entry(uint64_t event, uint32_t last_id)
{
    return sled_event_kind(event) == SLED_EVENT_ENTRY && sled_event_value(event) - 1 < last_id;
}

/* The others are written in jobs, which are timed, or go with their calls. */
static void count_extended(struct census *census, const uint64_t *event, size_t words_left)
{
    const enum sled_extended_type type = sled_extended_type_of(*event);

    if (type == SLED_EXTENDED_COROUTINE && words_left > 2)
        census->call_events +=
            (event[2] & (SLED_PIECE_UNMARKED | SLED_PIECE_IS_DONE | SLED_PIECE_DESTROYS)) ==
                    SLED_PIECE_UNMARKED
                ? UNMARKED_PIECE_EVENTS
                : PIECE_EVENTS;
    else if ((type >= SLED_EXTENDED_MARKER && type <= SLED_EXTENDED_METADATA) ||
             type == SLED_EXTENDED_KEYED_TASK)
        census->annotations++;
    else if (type == SLED_EXTENDED_LOCK_WAIT || type == SLED_EXTENDED_WAKE)
        census->library_events++;
}

/* Only of plain calls: the events of a chain, or of a repair, share one reading of the clock. */
static void note_quickest_run(const uint64_t *events, size_t count)
{
    uint32_t quickest = UINT32_MAX;

    for (size_t at = 0, run = 0; at < count; at += 1 + sled_event_payload_words(events[at])) {
        const unsigned kind = sled_event_kind(events[at]);
        const bool goes_on = (kind == SLED_EVENT_ENTRY || kind == SLED_EVENT_EXIT) &&
                             (!run || (uint32_t)events[at] != (uint32_t)events[at - 1]);

        run = goes_on ? run + 1 : 0;
        if (run > RUN_EVENTS && (uint32_t)(events[at] - events[at - RUN_EVENTS]) < quickest)
            quickest = (uint32_t)(events[at] - events[at - RUN_EVENTS]);
    }
    meter_note_run(RUN_EVENTS, quickest);
}

static struct census take_census(const uint64_t *events, size_t count, uint32_t *entries)
{
    const uint32_t last_id = function_last_id();
    struct census census = {0};

    for (size_t at = 0; at < count; at++) {
        if (sled_event_kind(events[at]) == SLED_EVENT_EXTENDED) {
            count_extended(&census, events + at, count - at);
            at += sled_event_payload_words(events[at]);
            continue;
        }
        entries[census.calls] = sled_event_value(events[at]);
        census.calls += is_entry(events[at], last_id);
        census.call_events += sled_event_kind(events[at]) == SLED_EVENT_JUMP ? JUMP_EVENTS : 1;
    }
    return census;
}

static void charge(const uint64_t *events, size_t count, uint32_t *entries)
{
    struct meter *meter = &hot.thread->meter;
    const unsigned weight = meter->needs_few && !meter->has_ended ? GLANCE_PART : 1;
    const struct census census = take_census(events, count / weight, entries);

    note_quickest_run(events, (count < RUN_WORDS ? count : RUN_WORDS) / weight);
    meter->events += census.call_events * weight;
    meter_charge_events(COST_LIBRARY, census.library_events * weight);
    meter_charge_events(COST_ANNOTATIONS, census.annotations * weight);
    meter_charge_calls(meter, entries, census.calls, weight);
}

static size_t take_sample(const uint64_t *events, size_t count, uint32_t *entries)
{
    const uint32_t last_id = function_last_id();
    size_t taken = 0;

    for (size_t at = 0; at < count; at += ADVICE_STRIDE)
        if (is_entry(events[at], last_id))
            entries[taken++] = sled_event_value(events[at]);
    hot.thread->meter.cost_ticks += meter_least_ticks_of(count);
    return taken;
}

static void review(const uint64_t *events, size_t count)
{
    uint32_t entries[LOG_WINDOW_SIZE / sizeof *events];

    if (session_options()->budget)
        charge(events, count, entries);
    else
        budget_review(&hot.thread->meter, entries, take_sample(events, count, entries));
}

void observe_events(const uint64_t *events, size_t count)
{
    ages_date_open_calls();
    review(events, count);
}

/* A signal handler can at worst make it lose one. */
bool observe_hidden_call(uint32_t id)
{
    struct thread *thread = hot.thread;
    const uint32_t count = __atomic_load_n(&thread->sample_count, __ATOMIC_RELAXED);

    if (!session_options()->budget)
        return true;
    if (count >= SLED_COUNT(thread->samples))
        return false;
    thread->samples[count] = id;
    __atomic_store_n(&thread->sample_count, count + 1, __ATOMIC_RELEASE);
    return true;
}

void observe_hidden_calls(void)
{
    struct thread *thread = hot.thread;
    const uint32_t count = thread->sample_count;

    if (!session_options()->budget ||
        count < (thread->meter.has_ended ? 1 : SLED_COUNT(thread->samples)))
        return;
    thread->meter.cost_ticks += meter_least_ticks_of(2ULL * count);
    budget_review(&thread->meter, thread->samples, count);
    thread->sample_count = 0;
}

void observe_last_events(const struct log *log)
{
    hot.thread->meter.has_ended = true;
    observe_hidden_calls();
    if (session_options()->budget && log->capacity)
        review(log->window->events, log->position.index);
}
