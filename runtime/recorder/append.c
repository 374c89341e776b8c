/* The fast path, and the reference for any assembly that stands in for it. It keeps the shadow
   stack and appends, with signals unblocked: recorder/log/log.h says why they cannot break that.
   Only here are tail calls followed, and the calls that `slow` or `args` name. */
#include "recorder/append.h"

#include "arch/branch.h"
#include "os/clock.h"
#include "recorder/append_words.h"
#include "recorder/brief_absence.h"
#include "recorder/call_values.h"
#include "recorder/coroutines.h"
#include "recorder/earlier/open_calls.h"
#include "recorder/log/thread_log.h"
#include "recorder/observe.h"
#include "recorder/slow_path.h"
#include "recorder/snapshot/slow_call.h"
#include "registers.h"
#include "session/thread.h"

static bool write_argument(struct log *log, uint64_t time, const void *argument)
{
    return log_extended(log, SLED_EXTENDED_ARGUMENT, argument, 1, time);
}

static void append_argument(uint64_t cursor, uint64_t argument, uint64_t time)
{
    if (!append_words(cursor, SLED_EXTENDED_ARGUMENT, &argument, 1, time))
        slow_path_write(write_argument, &argument);
}

/* What `under` and `depth` hide can change with a probed call, and only the slow path says so. */
static bool moves_limits(uint32_t id)
{
    return session_narrows() && !function_is_only_coroutine(id);
}

static bool is_hidden(uint64_t cursor)
{
    return cursor >> 32 >= thread_log(hot.thread)->hidden;
}

static bool enter(uint64_t cursor, struct frame *top, const struct hit *hit, uint32_t limit)
{
    const uint32_t id = hit_function(hit);
    const uint8_t role = *function_role(id);
    uintptr_t argument = 0;

    if (UNLIKELY(role & ROLE_PROBED) && moves_limits(id))
        return false;
    if (cursor >> 32 >= limit)
        return is_hidden(cursor) && observe_hidden_call(id);

    const bool has_argument = role & ROLE_ARGUMENT;
    const struct valued_function *const valued = has_argument ? valued_function(id) : NULL;

    if (valued)
        return call_values_append_entry(cursor, top, hit, valued);
    if (!has_space_after(cursor, 2))
        return false;

    const uint64_t time = clock_ticks();

    frame_write_above(top, hit, time);
    if (!hot_append(cursor, ONE_FRAME + 1, SLED_EVENT_ENTRY, id, time))
        return false;
    if (has_argument && !function_is_only_coroutine(id) &&
        hit_register(hit, function_record(id)->argument, &argument))
        append_argument(cursor + ONE_FRAME + 1, argument, time);
    return true;
}

/* With min_time, a jump that came last in a full buffer would keep its call however short. */
static bool jump(uint64_t cursor, struct frame *top, const struct hit *hit)
{
    const uint64_t time = clock_ticks();

    slow_call_note_jump(top, hit, time);
    return has_space_after(cursor, 2) &&
           hot_append(cursor, 1, SLED_EVENT_JUMP, frame_function(top), time);
}

static bool leave(uint64_t cursor, const struct frame *top, const struct hit *hit, uint64_t time)
{
    if (UNLIKELY(*function_role(frame_function(top)) & ROLE_PROBED)) {
        if (moves_limits(frame_function(top)) || slow_call_is_over_limit(top, time))
            return false;

        const struct valued_function *const valued = values_with_results(top, hit);

        if (valued)
            return call_values_append_exit(cursor, top, hit, valued, time);
    }
    return hot_append(cursor, 1 - ONE_FRAME, frame_ending(top), frame_function(top), time);
}

/* False if the hit needs the slow path; it then stands for what is left to do. */
static bool append_hit(struct hit *hit)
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

        /* A chain ends at one moment, unless a signal handler's events have come in between. */
        if (cursor != expected)
            time = clock_ticks();
        if (!leave(cursor, top, hit, time))
            return false;
        if (step == STEP_RETURN && !has_chain)
            return true;
        if (step == STEP_RETURN)
            *hit = hit_after_return(hit);
        expected = cursor + 1 - ONE_FRAME;
    }
}

/* NULL if the cursor is stale or shut, or the top frame is part of a chain. */
static struct frame *plain_top(uint64_t cursor)
{
    struct frame *const top = hot_top(cursor);

    return !top || frame_has_jumped(top) || top->tag & FRAME_IS_CALLEE ? NULL : top;
}

__attribute__((flatten)) bool recorder_enter_plainly(const struct hit *hit, uint64_t *time)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
    const uint32_t limit = __atomic_load_n(&hot.limit, __ATOMIC_ACQUIRE);
    struct frame *const top = plain_top(cursor);

    if (!top || cursor >> 32 >= limit ||
        !frame_expects_entry(top, hit->sp, hot.floor + HOT_STACK_USE) ||
        !enter(cursor, top, hit, limit))
        return false;
    *time = top[1].stamp;
    return true;
}

__attribute__((flatten)) bool recorder_exit_plainly(const struct hit *hit, uint64_t cursor,
                                                    uint64_t time)
{
    const struct frame *top = cursor == hot.cursor ? plain_top(cursor) : NULL;

    return top && frame_expects_exit(top, hit->sp, hit->tag) && leave(cursor, top, hit, time);
}

static void record_hit(struct hit *hit)
{
    do {
        if (append_hit(hit))
            return;
    } while (brief_absence_append(&(uint64_t){0}, &(uint64_t){clock_ticks()}));

    const uint64_t start = *function_role(hit_function(hit)) & ROLE_PROBED ? clock_ticks() : 0;

    /* If the jump is going to fault, let it do so while the program's signal handler can still run.
     */
    if (hit_kind(hit) == SLED_EVENT_TAIL)
        branch_jump_target(hit);
    /* A thread that has made no traced call cannot have skipped one, unless that began earlier. */
    if (hit_kind(hit) != SLED_EVENT_NONE || hot.thread || open_calls_are_sought())
        slow_path_write_hit(hit);
    if (start && hot.thread)
        hot.thread->meter.probed_ticks += clock_ticks() - start;
}

void recorder_on_sled(struct hit *hit)
{
    if (UNLIKELY(coroutines_exist) && function_is_coroutine(hit_function(hit)))
        coroutines_on_sled(hit, record_hit);
    else
        record_hit(hit);
}

void recorder_after_return(struct hit *hit)
{
    *hit = hit_after_return(hit);
    recorder_on_sled(hit);
}
