/* As the assembly does, but it also follows tail calls, and keeps each call's start and argument. A
   call that has proved slow is left to the slow path. See recorder/log/log.h for why a signal
   cannot break this. */
#include "recorder/append.h"

#include "os/clock.h"
#include "session/fastpath.h"
#include "recorder/backend.h"
#include "recorder/log/log.h"
#include "shadow/step.h"

#define ONE_FRAME ((uint64_t)FRAME_STRIDE << 32)

static bool write_argument(struct log *log, uint64_t time, const void *argument)
{
    return log_extended(log, SLED_EXTENDED_ARGUMENT, argument, 1, time);
}

/* The payload goes first, which is safe only if it reads as no event until its head is there. */
static void append_argument(uint64_t cursor, uint64_t argument, uint64_t time)
{
    uint64_t *slot = &hot.events[(uint16_t)cursor];

    if (sled_event_kind(argument) == SLED_EVENT_NONE && *slot == (uint32_t)cursor &&
        machine_replace(slot + 1, (uint32_t)cursor + 1, argument) &&
        machine_replace(slot, (uint32_t)cursor,
                        sled_extended_event(SLED_EXTENDED_ARGUMENT, 1, time)))
        hot.cursor = cursor + 2;
    else
        recorder_write(write_argument, &argument);
}

/* Whether so many words can follow the next event in the same buffer. */
static bool has_room_after(uint64_t cursor, uint32_t words)
{
    for (uint32_t ahead = 1; ahead <= words; ahead++)
        if (hot.events[(uint16_t)cursor + ahead] != (uint32_t)cursor + ahead)
            return false;
    return true;
}

/* What `under` and `depth` hide can change with such a call, and only the slow path says so. */
static bool moves_limits(uint32_t id)
{
    return session_narrows() && *function_role(id) & ROLE_PROBED;
}

static bool is_hidden(uint64_t cursor)
{
    return cursor >> 32 >= hot.hidden;
}

static bool enter(uint64_t cursor, struct frame *top, const struct hit *hit, uint32_t limit)
{
    const uint32_t id = hit_function(hit);
    uintptr_t argument = 0;

    if (moves_limits(id))
        return false;
    if (cursor >> 32 >= limit)
        return is_hidden(cursor);
    if (!has_room_after(cursor, 2))
        return false;

    const uint64_t time = clock_ticks();

    top[1] = (struct frame){hit->sp, hit->return_address, time, frame_tag_above(top, hit),
                            .frame_size = hit->frame_size};
    if (!hot_append(cursor, ONE_FRAME + 1, SLED_EVENT_ENTRY, id, time))
        return false;
    if (*function_role(id) & ROLE_ARGUMENT &&
        context_argument(hit, function_record(id)->argument, &argument))
        append_argument(cursor + ONE_FRAME + 1, argument, time);
    return true;
}

static bool is_slow(const struct frame *frame, uint64_t time)
{
    const unsigned slow = *function_role(frame_function(frame)) >> ROLE_SLOW_SHIFT;

    return slow && clock_ticks_to_ns(time - frame->stamp) > session.selection.slow_ns[slow - 1];
}

void recorder_note_jump(struct frame *top, const struct hit *hit, uint64_t time)
{
    step_jump(top, hit);
    if (!session.options.slow)
        return;
    for (struct frame *frame = top; frame_has_jumped(frame) && frame->sp == hit->sp; frame--)
        if (is_slow(frame, time))
            frame->frame_size |= JUMP_WAS_SLOW;
}

/* With min_time, a jump that came last in a full buffer would keep its call however short. */
static bool jump(uint64_t cursor, struct frame *top, const struct hit *hit)
{
    const uint64_t time = clock_ticks();

    recorder_note_jump(top, hit, time);
    return has_room_after(cursor, 2) &&
           hot_append(cursor, 1, SLED_EVENT_JUMP, frame_function(top), time);
}

static bool leave(uint64_t cursor, const struct frame *top, uint64_t time)
{
    return !moves_limits(frame_function(top)) && !is_slow(top, time) &&
           hot_append(cursor, 1 - ONE_FRAME, frame_ending(top), frame_function(top), time);
}

bool recorder_append_hit(struct hit *hit)
{
    uint64_t time = 0;

    for (uint64_t expected = 0;;) {
        const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
        struct frame *const frames = __atomic_load_n(&hot.frames, __ATOMIC_ACQUIRE);
        const uint32_t limit = __atomic_load_n(&hot.limit, __ATOMIC_ACQUIRE);

        if (__atomic_load_n(&hot.events[(uint16_t)cursor], __ATOMIC_ACQUIRE) != (uint32_t)cursor)
            return false;

        struct frame *const top = (struct frame *)((char *)frames + (cursor >> 32));
        const enum step step = step_for(top, hit, hot.floor + HOT_STACK_USE);

        if (step == STEP_CALL)
            return enter(cursor, top, hit, limit);
        if (step == STEP_JUMP)
            return jump(cursor, top, hit);
        if (step == STEP_REPAIR || step == STEP_NOTHING)
            return step == STEP_NOTHING && (!hit_is_exit(hit) || is_hidden(cursor));

        const bool has_chain = top->tag & FRAME_IS_CALLEE;

        /* A chain ends at one moment, unless a handler's events have come in between. */
        if (cursor != expected)
            time = clock_ticks();
        if (!leave(cursor, top, time))
            return false;
        if (step == STEP_RETURN && !has_chain)
            return true;
        if (step == STEP_RETURN)
            *hit = hit_after_return(hit);
        expected = cursor + 1 - ONE_FRAME;
    }
}
