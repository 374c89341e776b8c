/* Checks OFF_CPU, OUTCOME, LOCK_WAIT, WAKE and SAMPLE events, and hands them on. */
#include "replay/wait_events.h"

#include "util/xalloc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OUTCOME_HEAD_WORDS 3

/* A thread that is woken may then queue for a processor, so its preempted time comes last. */
static bool play_off_cpu(struct call_stack *stack, const struct call_note *note)
{
    const struct trace *trace = stack->track.trace;

    if (note->words < 2)
        return false;

    uint64_t room = call_stack_unsplit_time(stack, note->time);
    const uint64_t waiting = MIN(trace_duration_ns(trace, note->payload[0]), room);

    room -= waiting;

    const uint64_t preempted = MIN(trace_duration_ns(trace, note->payload[1]), room);

    room -= preempted;

    const uint64_t unknown =
        note->words > 2 ? MIN(trace_duration_ns(trace, note->payload[2]), room) : 0;

    call_stack_go_off(stack, OFF_UNKNOWN, unknown, note->time - preempted - waiting);
    call_stack_go_off(stack, OFF_WAITING, waiting, note->time - preempted);
    call_stack_go_off(stack, OFF_PREEMPTED, preempted, note->time);
    return true;
}

/* The record of the innermost call, or NULL if no call is known to be open. */
static struct libcall *innermost_libcall(const struct call_stack *stack)
{
    if (!call_stack_depth(stack))
        return NULL;

    struct call *call = &call_stack_innermost_call(stack)->call;

    if (call->function == FUNCTION_UNKNOWN)
        return NULL;

    struct call_waits *waits = call_own_waits(call);

    if (!waits->libcall) {
        waits->libcall = xalloc_zeroed(1, sizeof *waits->libcall);
        waits->libcall->descriptor = -1;
    }
    return waits->libcall;
}

static bool play_outcome(const struct call_stack *stack, const struct call_note *note)
{
    const uint64_t *payload = note->payload;

    if (note->words < OUTCOME_HEAD_WORDS || payload[1] > INT_MAX ||
        payload[2] > (note->words - OUTCOME_HEAD_WORDS) * sizeof *payload)
        return false;

    struct libcall *libcall = innermost_libcall(stack);

    if (!libcall)
        return true;
    libcall->descriptor = MAX((int32_t)payload[0], -1);
    libcall->error = (int)payload[1];
    free(libcall->target);
    libcall->target = NULL;
    if (payload[2]) {
        libcall->target = xalloc_zeroed(payload[2] + 1, 1);
        memcpy(libcall->target, payload + OUTCOME_HEAD_WORDS, payload[2]);
    }
    return true;
}

static bool read_lock(struct call_note *note)
{
    const bool is_wait = note->type == SLED_EXTENDED_LOCK_WAIT;
    const uint64_t *payload = note->payload;
    const uint64_t third = note->words > 2 ? payload[2] : 0;

    if (note->words < (is_wait ? 3 : 2) || payload[0] < SLED_LOCK_MUTEX ||
        payload[0] > SLED_LOCK_BARRIER || third > UINT32_MAX)
        return false;
    note->lock = (struct lock_use){.kind = (enum sled_lock_kind)payload[0],
                                   .address = payload[1],
                                   .holder = is_wait ? (uint32_t)third : 0,
                                   .woken = is_wait ? 0 : (uint32_t)third,
                                   .mutex = is_wait && note->words > 3 ? payload[3] : 0,
                                   .time = note->time};
    return true;
}

static bool play_lock_wait(const struct call_stack *stack, struct call_note *note)
{
    if (!read_lock(note))
        return false;

    struct libcall *libcall = innermost_libcall(stack);

    if (libcall)
        libcall->lock = note->lock;
    return true;
}

bool wait_events_play(struct call_stack *stack, uint64_t event, const uint64_t *payload,
                      uint64_t now)
{
    struct call_sink *sink = stack->context->sink;
    struct call_note note = {.type = sled_extended_type_of(event),
                             .time = now,
                             .payload = payload,
                             .words = sled_event_payload_words(event)};

    if (note.type == SLED_EXTENDED_OFF_CPU)
        return play_off_cpu(stack, &note);
    if ((note.type == SLED_EXTENDED_OUTCOME && !play_outcome(stack, &note)) ||
        (note.type == SLED_EXTENDED_LOCK_WAIT && !play_lock_wait(stack, &note)) ||
        (note.type == SLED_EXTENDED_WAKE && !read_lock(&note)))
        return false;
    if (sink->note)
        sink->note(sink, &stack->track, stack->top ? &stack->top->call : NULL, &note);
    return true;
}
