/* Takes a thread over from its fast path, and hands it back. */
#include "recorder/slow_path.h"

#include "os/clock.h"
#include "os/fork_page.h"
#include "recorder/calls.h"
#include "recorder/file/writer.h"
#include "recorder/first_event.h"
#include "recorder/log/store.h"
#include "recorder/log/thread_log.h"
#include "recorder/observe.h"
#include "recorder/off_cpu/off_cpu.h"
#include "recorder/samples/tripwire.h"
#include "recorder/snapshot/signal_trigger.h"
#include "session/job.h"
#include "session/session.h"

enum {
    /* What a repair writes before the log and the shadow stack agree again. */
    REPAIR_WORDS = 8,
};

struct request {
    slow_path_writer *write;
    const void *argument;
    const struct hit *hit;
};

/* Brings the thread's log and shadow up to date with the fast path, and shuts that. May move
   `*time` on. */
static bool take_over(struct thread *thread, const struct hit *hit, uint64_t *time)
{
    const struct log_position cursor = {(uint16_t)hot.cursor, (uint16_t)(hot.cursor >> 16),
                                        (uint32_t)(hot.cursor >> 32) / FRAME_STRIDE};
    struct log *log = thread_log(thread);
    struct stack *stack = thread->shadow.current;
    const uint64_t since = log->taken_over_at;

    hot.cursor = HOT_SHUT;
    log->taken_over_at = *time;
    if (log->trace == writer_serial()) {
        log_catch_up(log, cursor);
        stack->depth = log->position.depth;
        return off_cpu_take_over(thread, time) &&
               (!log_policy.store->stands_alone || log_reserve(log, REPAIR_WORDS, *time)) &&
               calls_record_repatching(thread, since, *time) && calls_record_drops(thread, *time) &&
               calls_record_pause(thread, *time);
    }
    /* After a fork the buffer is the parent's, and moving on, so only the cursor can tell. */
    if (log->capacity && cursor.depth <= stack->capacity)
        stack->depth = cursor.depth;

    const bool is_new = thread->session != session_serial();

    thread_join_session(thread, session_serial());
    stack = thread->shadow.current;
    log_join(log);
    off_cpu_join(thread);
    return calls_record_switch(log, stack, stack->depth, *time) &&
           (!is_new || first_event_state_calls(thread, hit, *time)) &&
           calls_record_pause(thread, *time);
}

static uint32_t hidden_offset(const struct stack *stack)
{
    const uint64_t depth = session_depth_limit(!stack->depth);

    return depth <= stack->capacity ? (uint32_t)depth * FRAME_STRIDE : UINT32_MAX;
}

static void hand_back(struct thread *thread, uint32_t revision)
{
    struct log *log = thread_log(thread);
    const struct stack *stack = thread->shadow.current;

    if (!log->capacity)
        return;
    hot.cursor = (uint64_t)stack->depth * FRAME_STRIDE << 32 |
                 (uint32_t)log->position.generation << 16 | log->position.index;
    hot.events = log->window->events;
    hot.frames = stack->frames;
    hot.floor = stack_floor(stack) - HOT_STACK_USE;
    log->hidden = hidden_offset(stack);
    /* The assembly would pass over hidden calls uncounted. */
    hot.hidden = session_options()->budget ? UINT32_MAX : log->hidden;
    hot.limit = log->hidden < UINT32_MAX ? log->hidden : stack->capacity * FRAME_STRIDE;
    if (log->early_entries)
        hot.limit = 0;
    hot.key = log->epoch ^ revision ^ off_cpu_hand_back(thread);
}

static void settle_budget(struct log *log)
{
    const uint64_t time = clock_ticks();

    observe_hidden_calls();
    if (budget_settle(&hot.thread->meter, time))
        log_begin_stall(log, time);
}

static void write_job(void *argument)
{
    struct thread *const thread = hot.thread;
    const struct request *request = argument;
    /* Read first, so that a session that ends meanwhile still shuts the fast path. */
    const uint32_t revision = __atomic_load_n(&process.revision, __ATOMIC_ACQUIRE);
    const struct backend *backend = session_enter();

    if (backend && backend->capabilities & BACKEND_WRITES_TRACE && !thread->leave_callout) {
        uint64_t time = clock_ticks();
        const bool written = take_over(thread, request->hit, &time) &&
                             log_check_name(thread_log(thread), time) &&
                             tripwire_check(thread_log(thread), request->hit, time) &&
                             request->write(thread_log(thread), time, request->argument);

        thread->meter.job.function = request->hit ? hit_function(request->hit) : 0;
        if (written) {
            settle_budget(thread_log(thread));
            signal_trigger_check(thread->mask, time);
        }
        if (written && log_end_stall(thread_log(thread)))
            hand_back(thread, revision);
        else
            session_end(SESSION_END_FAILED);
    }
    if (backend)
        session_leave();
}

static void run(struct request *request)
{
    if (!session_can(BACKEND_WRITES_TRACE))
        return;
    thread_leave_callout();
    job_run(write_job, request);
}

void slow_path_write(slow_path_writer *write, const void *argument)
{
    run(&(struct request){write, argument, NULL});
}

static bool write_hit(struct log *log, uint64_t time, const void *hit)
{
    (void)log;
    return calls_record_hit(hot.thread, hit, time);
}

void slow_path_write_hit(const struct hit *hit)
{
    run(&(struct request){write_hit, hit, hit});
}
