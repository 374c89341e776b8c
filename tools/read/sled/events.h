/* Reads one thread's chunks of events in sequence, each once, leaving out those that are unsound.
 */
#ifndef SLED_TOOLS_EVENTS_H
#define SLED_TOOLS_EVENTS_H

#include "read/sled/chunk_load.h"

/* Zero all but the first four fields to begin. */
struct events {
    struct trace *trace;
    const struct trace_thread *thread;
    struct chunk_buffer *buffer;
    uint64_t wanted_from; /* calls that end before these ticks may be left out */

    const uint64_t *next, *end; /* the events at hand; they stop early at one of kind NONE */
    struct sled_events_head head;
    const struct trace_chunk *chunk;

    size_t left_out_calls, left_out_events; /* of that chunk */

    size_t chunks_used;
    uint64_t *kept; /* what events_set_aside moved out of the buffer */
    bool is_aside;  /* `next` points into `kept` */
    bool is_stopped;
    bool has_noted_gap;
    size_t resume_at; /* the first word of the chunk that was not kept, or 0 */
};

enum events_step {
    EVENTS_MORE,       /* of the same chunk */
    EVENTS_CHUNK,      /* the next chunk */
    EVENTS_AFTER_LOSS, /* a later chunk than the next */
    EVENTS_END,
    EVENTS_END_LOST,  /* the thread's last events cannot be read */
    EVENTS_END_EARLY, /* the thread of a running process has moved on since the scan */
};

static inline bool event_is_extended(uint64_t event, enum sled_extended_type type)
{
    return sled_event_kind(event) == SLED_EVENT_EXTENDED && sled_extended_type_of(event) == type;
}

/* There is no default, so that the compiler warns of a type that is added to the format but not
   here. A type that this reader does not know is skipped, with its time. */
static inline bool extended_type_has_time(enum sled_extended_type type)
{
    switch (type) {
    case SLED_EXTENDED_OPEN:
    case SLED_EXTENDED_ARGUMENT:
    case SLED_EXTENDED_VALUES:
    case SLED_EXTENDED_RESULTS:
        return false;
    case SLED_EXTENDED_STALL:
    case SLED_EXTENDED_MARKER:
    case SLED_EXTENDED_SPAN_BEGIN:
    case SLED_EXTENDED_SPAN_END:
    case SLED_EXTENDED_SPAN:
    case SLED_EXTENDED_COUNTER:
    case SLED_EXTENDED_METADATA:
    case SLED_EXTENDED_MUTE:
    case SLED_EXTENDED_UNMUTE:
    case SLED_EXTENDED_PAUSE:
    case SLED_EXTENDED_THREAD_END:
    case SLED_EXTENDED_OFF_CPU:
    case SLED_EXTENDED_OUTCOME:
    case SLED_EXTENDED_LOCK_WAIT:
    case SLED_EXTENDED_WAKE:
    case SLED_EXTENDED_SAMPLE:
    case SLED_EXTENDED_COROUTINE:
    case SLED_EXTENDED_KEYED_TASK:
        return true;
    }
    return false;
}

static inline bool event_has_time(uint64_t event)
{
    switch (sled_event_kind(event)) {
    case SLED_EVENT_ENTRY:
    case SLED_EVENT_EXIT:
    case SLED_EVENT_TAIL:
    case SLED_EVENT_UNWIND:
    case SLED_EVENT_CLOSE:
    case SLED_EVENT_SWITCH:
    case SLED_EVENT_TASK_BEGIN:
    case SLED_EVENT_TASK_END:
    case SLED_EVENT_LAPSE:
    case SLED_EVENT_JUMP:
        return true;
    case SLED_EVENT_EXTENDED:
        return extended_type_has_time(sled_extended_type_of(event));
    default:
        return false;
    }
}

/* Call when the events at hand are used up. */
enum events_step events_advance(struct events *events);

/* Drops the events at hand, and makes the next step EVENTS_END_EARLY. */
void events_stop_early(struct events *events);

/* Gives up the buffer to other threads, keeping about `words` words of the events at hand. */
void events_set_aside(struct events *events, size_t words);
void events_free(struct events *events);

/* The full timestamp of the first event at hand, or 0. */
uint64_t events_first_ticks(const struct events *events);

/* The same, or if they begin by stating open calls, the time from which those count. */
uint64_t events_start_ticks(const struct events *events);

/* Whether they begin by stating the trigger's slow call as open, and stay on its stack until it
   ends. Call before events_advance. */
bool events_begin_in_slow_call(const struct events *events);

/* The latest timestamp in the last sound chunk that has one, or 0. Call before events_advance. */
uint64_t events_last_ticks(const struct events *events);

#endif
