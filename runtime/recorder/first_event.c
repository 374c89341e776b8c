/* The thread unwinds itself, and then goes through its frames as if it were entering them. */
#include "recorder/first_event.h"

#include "recorder/calls.h"
#include "recorder/earlier/open_calls.h"
#include "recorder/log/thread_log.h"
#include "session/state.h"
#include "shadow/bounds.h"

enum {
    /* The loader's first frame has no unwinding table, but no caller could fit above it. */
    NO_ROOM_FOR_CALLERS = 32,
    ENTRY_TAG = SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS,
};

/* A sled that stands for the function's return is a jump, and leaves no sign of the function. */
static void name_returning_call(struct backtrace *backtrace, const struct hit *hit)
{
    uint32_t caller = 0;

    while (caller < backtrace->count && backtrace->frames[caller].sp != hit->sp)
        caller++;
    if (caller < backtrace->count)
        backtrace->frames[caller].function = hit_function(hit);
}

/* A fiber's frames may end as a thread's do, and say nothing of those on the thread's own stack. */
static void judge_end(struct backtrace *backtrace, struct shadow *shadow)
{
    /* The last frame's caller was not found, and so neither was its own place. */
    if (backtrace->count && !backtrace->frames[backtrace->count - 1].sp)
        backtrace->count--;
    backtrace->is_whole = backtrace->is_whole
                              ? bounds_extend(&shadow->own, &shadow->guard, backtrace->end)
                              : shadow->own.high - backtrace->end <= NO_ROOM_FOR_CALLERS;
}

static struct hit entry_of(const struct unwound_frame *frame, const struct stack *own)
{
    if (!frame->function)
        return (struct hit){own->high, ENTRY_TAG, 0, *(const uintptr_t *)own->high};
    return (struct hit){frame->sp, ENTRY_TAG | frame->function,
                        function_record(frame->function)->frame_size + TARGET_CALL_PUSHES,
                        frame->return_address};
}

bool first_event_state_calls(struct thread *thread, const struct hit *hit, uint64_t time)
{
    struct log *log = thread_log(thread);
    struct backtrace backtrace = {0};
    bool written = true;

    if (!open_calls_are_sought())
        return true;
    unwind_self(&backtrace);
    judge_end(&backtrace, &thread->shadow);
    if (hit && hit_is_exit(hit))
        name_returning_call(&backtrace, hit);

    uint64_t since = open_calls_choose(&backtrace);

    if (since > time || thread->ignored || session_is_paused())
        since = time;
    for (uint32_t i = 0; written && i < backtrace.count; i++) {
        const struct hit entry = entry_of(&backtrace.frames[i], &thread->shadow.own);

        written = calls_record_earlier(thread, &entry, since);
    }
    /* Taking a buffer held the thread up now, not then. */
    log->stall_start = time;
    backtrace_free(&backtrace);
    return written;
}
