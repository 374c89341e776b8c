/* The recorder's slow path: a full buffer, a stack to repair, a new thread, epoch or process. */
#include "handlers/trace.h"

#include "base/clock.h"
#include "base/process.h"
#include "handlers/trace_stack.h"
#include "jit/records.h"
#include "record/describe.h"
#include "record/writer.h"

struct request {
    trace_writer *write;
    const void *argument;
};

/* Brings the thread's log and shadow up to date with the fast path, and shuts that. */
static bool take_over(struct thread *thread, uint64_t time)
{
    const struct log_position hint = {(uint16_t)hot.hint, (uint16_t)(hot.hint >> 16),
                                      (uint32_t)(hot.hint >> 32) / FRAME_SIZE};
    struct log *log = &thread->log;
    struct stack *stack = thread->shadow.current;

    hot.hint = HOT_SHUT;
    if (log->trace == writer_serial()) {
        log_catch_up(log, hint);
        stack->depth = log->position.depth;
        return record_pause(thread, time);
    }
    /* After a fork the buffer is the parent's, and moving on, so only the hint can tell. */
    if (log->capacity && hint.depth <= stack->capacity)
        stack->depth = hint.depth;
    thread_join_session(thread, session_serial());
    stack = thread->shadow.current;
    log_join(log);
    return record_switch(log, stack, stack->depth, time) && record_pause(thread, time);
}

static void hand_back(const struct thread *thread, uint32_t gate)
{
    const struct log *log = &thread->log;
    const struct stack *stack = thread->shadow.current;

    if (!log->capacity)
        return;
    hot.hint = (uint64_t)stack->depth * FRAME_SIZE << 32 |
               (uint32_t)log->position.generation << 16 | log->position.index;
    hot.events = log->window->events;
    hot.frames = stack->frames;
    hot.floor = stack_floor(stack) - HOT_STACK_USE;
    hot.limit = stack->capacity * FRAME_SIZE;
    hot.key = log->epoch ^ gate;
}

static bool record_hit(struct thread *thread, const struct hit *hit, uint64_t time)
{
    struct log *log = &thread->log;
    struct stack *stack = thread->shadow.current;

    /* Saving a buffer takes a while. Let that fall outside the call that happens to fill it. */
    if (hit_kind(hit) == SLED_EVENT_ENTRY) {
        if (!log_reserve(log, 2, time))
            return false;
        time = clock_ticks();
    }
    if (!log_event(log, hit_kind(hit), hit_function(hit), time))
        return false;
    if (hit_kind(hit) == SLED_EVENT_ENTRY)
        stack_push(stack, hit);
    else
        stack_cut(stack, stack->depth - 1);
    log->position.depth = stack->depth;
    return true;
}

static bool write_hit(struct log *log, uint64_t time, const void *argument)
{
    const struct hit *hit = argument;
    struct thread *thread = hot.thread;
    struct repair repair;

    (void)log;
    if (!shadow_repair(&thread->shadow, hit, thread->mask, &repair)) {
        writer_out_of_memory();
        return false;
    }
    return record_repair(thread, &repair, time) &&
           (repair.orphan || hit_kind(hit) == SLED_EVENT_NONE || record_hit(thread, hit, time));
}

static void write_job(struct thread *thread, void *argument)
{
    const struct request *request = argument;
    /* Read first, so that a session that ends meanwhile still shuts the fast path. */
    const uint32_t gate = __atomic_load_n(&process.gate, __ATOMIC_ACQUIRE);
    const struct handler *handler = session_enter();

    if (handler == &trace_handler && !thread->tasks.sink) {
        const uint64_t time = clock_ticks();

        if (take_over(thread, time) && request->write(&thread->log, time, request->argument))
            hand_back(thread, gate);
        else
            session_halt();
    }
    if (handler)
        session_leave();
}

void trace_write(trace_writer *write, const void *argument)
{
    if (session_handler() != &trace_handler)
        return;
    thread_leave_foreign();
    thread_run(write_job, &(struct request){write, argument});
}

void trace_slow_path(struct hit *hit)
{
    /* A thread that has made no traced call cannot have skipped one. */
    if (hit_kind(hit) != SLED_EVENT_NONE || hot.thread)
        trace_write(write_hit, hit);
}

/* Unlike a buffer, its saved copy has a checksum. */
static bool write_release(struct log *log, uint64_t time, const void *unused)
{
    (void)time, (void)unused;
    return log_release(log);
}

static bool write_thread_end(struct log *log, uint64_t time, const void *unused)
{
    struct repair repair;

    shadow_clear(&hot.thread->shadow, &repair);
    return record_repair(hot.thread, &repair, time) &&
           log_extended(log, SLED_EXTENDED_THREAD_END, NULL, 0, time) &&
           write_release(log, time, unused);
}

static void write_if_joined(trace_writer *write)
{
    if (hot.thread && hot.thread->log.trace == writer_serial())
        trace_write(write, NULL);
}

static void thread_ends(void)
{
    /* In a forked child that has hit no sled, this would begin a trace. */
    if (process.generation)
        write_if_joined(write_thread_end);
}

static void note_name(struct thread *thread)
{
    char path[64], name[32];
    struct text text = text_in(path, sizeof path);

    if (thread->log.trace != writer_serial())
        return;
    text_format(&text, "/proc/self/task/%u/comm", thread->log.thread.tid);

    const long length = system_read_file(path, name, sizeof name);

    if (length > 0) {
        name[length - 1] = '\0';
        log_name(&thread->log, name);
    }
}

static void exit_job(struct thread *thread, void *unused)
{
    (void)thread, (void)unused;
    session_report_unmatched();
    if (!session_enter())
        return;
    threads_visit(note_name);
    writer_end(SLED_ENDING_EXIT, !session.options.quiet);
    session_leave();
}

static void process_exits(void)
{
    write_if_joined(write_release);
    thread_run(exit_job, NULL);
}

/* Idle threads would otherwise keep the file mapped, and fault if it were truncated. */
static void drop_buffer(struct thread *thread)
{
    log_drop_buffer(&thread->log);
}

static void stop(void)
{
    struct log *log = &hot.thread->log;

    threads_visit(note_name);
    if (log->trace == writer_serial()) {
        log_catch_up(log, log->position);
        log_release(log);
    }
    threads_visit(drop_buffer);
    writer_end(SLED_ENDING_STOPPED, !session.options.quiet);
}

static const struct trampolines *start(const struct options *options)
{
    threads_visit(drop_buffer);
    describe_forget_gaps();
    clock_choose(options->clock == CLOCK_CHOICE_AUTO);
    if (!writer_open(options, false) || !describe_process(options) || !jit_record_living())
        return NULL;
    return clock_kind == SLED_CLOCK_COUNTER ? &trace_counter_trampolines
                                            : &trace_monotonic_trampolines;
}

static bool forked(const struct options *options)
{
    writer_disown();
    if (options->children == CHILDREN_NONE || !writer_open(options, true) ||
        !describe_process(options) || !jit_record_living())
        return false;
    for (struct module *module = modules; module; module = module->next)
        if (module->loaded && !describe_module(module))
            return false;
    return describe_inherited_gaps();
}

const struct handler trace_handler = {
    .start = start,
    .prepare = describe_module,
    .forked = forked,
    .note = describe_gap,
    .changes = describe_changes,
    .stop = stop,
    .thread_ends = thread_ends,
    .process_exits = process_exits,
    .out_of_memory = writer_out_of_memory,
};
