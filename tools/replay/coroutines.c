/* A piece goes on with the coroutine at its address only if none can have run there unseen. Where
   one can, it gets a new number: a coroutine may be cut in two, but two are never joined. */
#include "replay/coroutines.h"

#include "common/abi/coroutine.h"
#include "common/text/coroutine.h"
#include "read/patchings.h"
#include "util/plural.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* How far out a piece is looked for, so that a deep recursion does not take its square. */
#define SEARCHED_FRAMES 256

struct event {
    uint64_t address;
    uint32_t count, flags;
};

/* The innermost piece outside `frame`, or NULL. */
static struct call_frame *piece_around(const struct call_stack *stack, struct call_frame *frame)
{
    for (size_t i = 0; i < SEARCHED_FRAMES && frame > stack->frames; i++)
        if ((--frame)->call.coroutine)
            return frame;
    return NULL;
}

static uint32_t number_around(const struct call_stack *stack, struct call_frame *frame)
{
    const struct call_frame *around = piece_around(stack, frame);

    return around ? around->call.coroutine : 0;
}

static struct life *life_at(struct coroutines *coroutines, uint64_t address)
{
    if (!keymap_get(&coroutines->by_address, address)) {
        *ARRAY_PUSH(&coroutines->lives) = (struct life){.has_ended = true, .is_destroyed = true};
        keymap_put(&coroutines->by_address, address, (uint32_t)coroutines->lives.count);
    }
    return &coroutines->lives.items[keymap_get(&coroutines->by_address, address) - 1];
}

/* The runtime cannot count the pieces of an actor that is unpatched. */
static bool is_in_step(const struct coroutines *coroutines, const struct life *life, uint32_t count,
                       uint64_t now)
{
    return life->number && life->count == count % SLED_PIECE_COUNTS &&
           !(coroutines->trace->patchings.count &&
             patchings_find(coroutines->trace, life->id, coroutines->origin_ns + life->seen,
                            coroutines->origin_ns + now));
}

static void begin_life(struct life *life, const struct call_stack *stack, struct call_frame *frame,
                       bool has_parent)
{
    *life = (struct life){.number = ++stack->context->coroutine_count,
                          .parent = has_parent ? number_around(stack, frame) : 0,
                          .id = frame->id};
}

static void mark(struct call_frame *frame, const struct life *life, unsigned piece)
{
    frame->call.coroutine = life->number;
    frame->call.parent = life->parent;
    frame->call.piece = (uint8_t)piece;
}

static const char *linker_name_of(const struct call_stack *stack, const struct call_frame *frame)
{
    return stack->context->functions->all.items[frame->call.function].linker_name;
}

static bool is_called_by_ramp(const struct call_stack *stack, const struct call_frame *frame)
{
    size_t length = 0;
    const char *ramp = sled_coroutine_ramp(linker_name_of(stack, frame), &length);
    const char *caller = frame > stack->frames ? linker_name_of(stack, frame - 1) : "";

    return ramp && strncmp(caller, ramp, length) == 0 && (!caller[length] || caller[length] == '.');
}

/* Whether an unmarked destroyer has called its actor, which then is no piece of its own. */
static bool is_called_by_destroyer(const struct call_stack *stack, const struct call_frame *frame,
                                   const struct life *life)
{
    return life->is_destroyed && frame > stack->frames && frame[-1].call.coroutine &&
           frame[-1].call.coroutine == life->number &&
           frame[-1].call.piece & (PIECE_ENDS | PIECE_CLEANS_UP);
}

static unsigned destroy(struct life *life, const struct call_stack *stack, struct call_frame *frame,
                        uint32_t flags)
{
    const unsigned how = life->has_ended               ? PIECE_CLEANS_UP
                         : flags & SLED_PIECE_WAS_DONE ? PIECE_ENDS
                                                       : PIECE_ENDS | PIECE_CANCELS;

    life->has_ended = life->is_destroyed = true;
    return how |
           (life->parent && life->parent == number_around(stack, frame) ? PIECE_BY_PARENT : 0);
}

static void begin_piece(struct coroutines *coroutines, const struct call_stack *stack,
                        struct event event, uint64_t now)
{
    struct call_frame *frame = call_stack_innermost_call(stack);
    struct life *life = life_at(coroutines, event.address);
    const bool is_unmarked = event.flags & SLED_PIECE_UNMARKED;
    const bool destroys = event.flags & SLED_PIECE_DESTROYS;
    const bool was_done = event.flags & SLED_PIECE_WAS_DONE;
    const bool in_step = is_in_step(coroutines, life, event.count - 1, now);
    const bool starts = is_unmarked ? is_called_by_ramp(stack, frame) && !destroys
                                    : event.flags & SLED_PIECE_STARTS;
    const bool is_alive = !life->has_ended && (destroys || life->id == frame->id);
    const bool goes_on =
        in_step && !starts && (is_alive || (destroys && was_done && !life->is_destroyed));
    unsigned piece = starts ? PIECE_STARTS : 0;

    if (is_unmarked && !destroys && in_step && is_called_by_destroyer(stack, frame, life)) {
        life->count = event.count;
        return;
    }
    /* It cleans up after a coroutine whose end is not in the trace. */
    if (!goes_on && was_done) {
        life->number = 0;
        life->has_ended = true;
        return;
    }
    if (!goes_on) {
        piece |= !starts && is_alive ? PIECE_AFTER_GAP : 0;
        coroutines->gaps += (piece & PIECE_AFTER_GAP) != 0;
        begin_life(life, stack, frame, starts || is_unmarked);
    }
    life->count = event.count;
    life->seen = now;
    mark(frame, life, piece | (destroys ? destroy(life, stack, frame, event.flags) : 0));
}

static void end_body(struct coroutines *coroutines, const struct call_stack *stack,
                     struct event event, uint64_t now)
{
    struct life *life = life_at(coroutines, event.address);
    struct call_frame *frame = piece_around(stack, stack->top + 1);

    /* Destroyers that it has called may have jumped to `delete`, and so still seem open. */
    while (frame && frame->call.has_jumped && frame->call.coroutine != life->number)
        frame = piece_around(stack, frame);
    if (frame && frame->call.coroutine == life->number) {
        if (life->count == event.count || !(event.flags & SLED_PIECE_UNMARKED)) {
            frame->call.piece |= life->has_ended ? 0 : PIECE_ENDS;
            life->has_ended = true;
        }
        return;
    }
    frame = call_stack_innermost_call(stack);
    /* Its piece was running when the trace began. */
    if (!(event.flags & SLED_PIECE_UNMARKED) && !frame->call.coroutine) {
        begin_life(life, stack, frame, false);
        life->count = event.count;
        life->seen = now;
        life->has_ended = true;
        mark(frame, life, PIECE_ENDS);
    }
}

void coroutines_play(struct coroutines *coroutines, struct call_stack *stack,
                     const uint64_t *payload, uint64_t now)
{
    const struct event event = {payload[0], (uint32_t)(payload[1] >> 32), (uint32_t)payload[1]};

    if (!call_stack_depth(stack) ||
        call_stack_innermost_call(stack)->call.function == FUNCTION_UNKNOWN)
        return;
    coroutines->has_unmarked |= (event.flags & SLED_PIECE_UNMARKED) != 0;
    (event.flags & SLED_PIECE_IS_DONE ? end_body : begin_piece)(coroutines, stack, event, now);
}

void coroutines_check_task_end(struct coroutines *coroutines, const struct call_stack *stack,
                               uint32_t label)
{
    const struct call_frame *piece =
        coroutines->lives.count && stack->top ? piece_around(stack, stack->top + 1) : NULL;
    const struct trace_label *domain = piece ? trace_label(coroutines->trace, label) : NULL;

    if (!domain)
        return;

    const uint32_t task = keymap_get(&stack->context->innermost_tasks,
                                     keymap_pair(stack->track.number, domain->domain));

    /* With no task open, its beginning may just be older than the trace. */
    if (task ? stack->frames + stack->tasks.items[task - 1].frame < piece
             : !trace_keeps_latest(coroutines->trace))
        coroutines->has_strayed_task = true;
}

void coroutines_finish(struct coroutines *coroutines)
{
    struct notices *notices = &coroutines->trace->notices;

    if (coroutines->has_strayed_task)
        notice(notices, TRACE_WHOLE,
               "a task ends in a coroutine that was resumed after it began, so it may show another "
               "task's time; across co_await, hold a sled::ScopedTask or a sled::Span, built with "
               "headers later than 0.1.0's");
    if (coroutines->has_unmarked && coroutines->is_watched)
        notice(notices, TRACE_WHOLE,
               "some coroutines were built by Sled 0.1.0: their first pieces may be missing, and "
               "two whose frames had one address at almost the same time may show as one; rebuild "
               "them for exact requests");
    if (coroutines->gaps && coroutines->is_watched)
        notice(notices, TRACE_WHOLE,
               "pieces of coroutines are missing in %" PRIu64
               " place%s, so what came before and after is shown as two coroutines",
               coroutines->gaps, plural(coroutines->gaps));
    free(coroutines->lives.items);
    keymap_free(&coroutines->by_address);
}
