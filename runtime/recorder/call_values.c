/* The fast path spares the program's stack, and works in its thread's room. A signal handler may
   use that meanwhile, but then it takes the slot too, and nothing comes of what was there. */
#include "recorder/call_values.h"

#include "os/clock.h"
#include "os/valgrind.h"
#include "recorder/append_words.h"
#include "recorder/file/writer.h"
#include "registers.h"
#include "session/state.h"
#include "session/thread.h"

enum {
    BEFORE_VALUES = 4, /* ENTRY, an ARGUMENT, and the head */
};

struct room {
    uint64_t events[BEFORE_VALUES + LOG_MOST_VALUE_WORDS];
    struct peer_room peer;
};

_Static_assert(sizeof(struct room) <= THREAD_VALUE_ROOM, "it is a part of struct thread");

static struct room *own_room(void)
{
    return (struct room *)hot.thread->value_room;
}

/* Only the reads through pointers are charged. The rest is priced with the events. */
static uint16_t read_charged(const struct valued_function *function, enum call_end end,
                             const struct hit *hit, uint64_t *words)
{
    struct value_source source = {*hit, NULL, {.room = &own_room()->peer}};
    const uint16_t count = values_read(function, end, &source, words);
    const uint64_t ticks =
        source.peer.way == PEER_UNTRIED ? 0 : clock_ticks() - source.peer.start_ticks;

    if (ticks && session_options()->budget)
        meter_charge(COST_ARGS, clock_ticks_to_ns(ticks));
    else
        hot.thread->meter.probed_ticks += ticks;
    return count;
}

static void keep(const struct frame *frame, struct frame_values *kept, const uint64_t *words,
                 uint16_t count)
{
    kept->stamp = frame->stamp;
    kept->function = frame_function(frame);
    kept->count = count;
    for (uint16_t i = 0; i < count; i++)
        kept->words[i] = words[i];
}

bool call_values_append_entry(uint64_t cursor, struct frame *top, const struct hit *hit,
                              const struct valued_function *function)
{
    const uint32_t id = hit_function(hit);
    const uint16_t most = function->ends[CALL_ENTRY].most_words;
    struct frame_values *const kept = top[1].values;
    uint64_t *const words = own_room()->events + BEFORE_VALUES, *first = words;
    uintptr_t argument = 0;

    /* Valgrind would report each look at a value that the program has not set. A job hides that. */
    if ((most && (!kept || kept->capacity < most)) || valgrind_is_running ||
        !has_space_after(cursor, 2))
        return false;

    const uint16_t count = read_charged(function, CALL_ENTRY, hit, words);
    const uint64_t time = clock_ticks();

    frame_write_above(top, hit, time);
    if (count) {
        keep(top + 1, kept, words, count);
        *--first = sled_extended_event(SLED_EXTENDED_VALUES, count, time);
    }
    if (function->wants_argument && hit_register(hit, function_record(id)->argument, &argument)) {
        *--first = argument;
        *--first = sled_extended_event(SLED_EXTENDED_ARGUMENT, 1, time);
    }
    *--first = sled_event(SLED_EVENT_ENTRY, id, time);
    return append_run(cursor, ONE_FRAME, first, (uint16_t)(words + count - first), time);
}

bool call_values_append_exit(uint64_t cursor, const struct frame *top, const struct hit *hit,
                             const struct valued_function *function, uint64_t time)
{
    uint64_t *const events = own_room()->events;

    if (valgrind_is_running)
        return false;

    const uint16_t count = read_charged(function, CALL_EXIT, hit, events + 1);

    events[0] = sled_extended_event(SLED_EXTENDED_RESULTS, count, time);
    events[1 + count] = sled_event(frame_ending(top), frame_function(top), time);
    return append_run(cursor, -ONE_FRAME, events, 2 + count, time);
}

bool call_values_record(struct log *log, struct stack *stack, const uint64_t *words, uint16_t count)
{
    struct frame *const frame = stack_top(stack);
    const struct valued_function *const function = valued_function(frame_function(frame));

    if (!frame_reserve_values(frame, function->ends[CALL_ENTRY].most_words)) {
        writer_out_of_memory();
        return false;
    }
    keep(frame, frame->values, words, count);
    return log_extended(log, SLED_EXTENDED_VALUES, words, count, frame->stamp);
}

bool call_values_record_results(struct log *log, const struct frame *frame, const struct hit *hit,
                                uint64_t time)
{
    const struct valued_function *const function = values_with_results(frame, hit);
    uint64_t words[LOG_MOST_VALUE_WORDS];

    if (!function)
        return true;

    const uint16_t count = values_read_hit(function, CALL_EXIT, hit, NULL, words);

    return log_reserve(log, 2U + count, time) &&
           log_extended(log, SLED_EXTENDED_RESULTS, words, count, time);
}

struct open_values call_values_of(const struct frame *frame)
{
    const struct frame_values *const kept = frame->values;
    const uint32_t id = frame_function(frame);

    /* The block may be left from an earlier call at this depth. */
    if (!kept || kept->stamp != frame->stamp || kept->function != id || !valued_function(id) ||
        frame->tag & FRAME_BEGUN_EARLIER)
        return (struct open_values){0};
    return (struct open_values){kept->words, kept->count,
                                *function_role(id) >> ROLE_SLOW_SHIFT || session_watches(id)};
}
