/* The recorder's slow path: a full buffer, a stack to repair, a new thread, epoch or process. */
#include "handlers/trace.h"

#include "base/clock.h"
#include "base/process.h"
#include "handlers/thread.h"
#include "record/describe.h"
#include "record/writer.h"

/* Calls that the trace has not seen begin: a forked child's, or a fiber's that moved unseen. */
static bool state_open_calls(struct log *log, struct stack *stack, uint32_t depth, uint64_t time)
{
    if (stack->stated == log->trace) {
        log->position.depth = depth;
        return true;
    }
    stack->stated = log->trace;
    for (log->position.depth = 0; log->position.depth < depth; log->position.depth++) {
        const struct frame *frame = &stack->frames[log->position.depth + 1];
        const uint64_t payload[] = {frame_function(frame), log->position.depth, time};

        if (!log_extended(log, SLED_EXTENDED_OPEN, payload, SLED_COUNT(payload), time))
            return false;
    }
    return true;
}

static bool record_unwinding(struct log *log, uint32_t count, uint64_t time)
{
    if (count && !log_event(log, SLED_EVENT_UNWIND, count, time))
        return false;
    log->position.depth -= count;
    return true;
}

static bool record_switch(struct log *log, struct stack *stack, uint32_t depth, uint64_t time)
{
    if (log->stack != stack->id && !log_event(log, SLED_EVENT_SWITCH, stack->id, time))
        return false;
    log->stack = stack->id;
    return state_open_calls(log, stack, depth, time);
}

static bool record_repair(struct thread *thread, const struct repair *repair, uint64_t time)
{
    struct stack *stack = thread->shadow.current;

    return record_unwinding(&thread->log, repair->abandoned, time) &&
           (!repair->switched ||
            record_switch(&thread->log, stack, stack->depth + repair->unwound, time)) &&
           record_unwinding(&thread->log, repair->unwound, time);
}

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
        return true;
    }
    /* After a fork the buffer is the parent's, and moving on, so only the hint can tell. */
    if (log->offset && hint.depth <= stack->capacity)
        stack->depth = hint.depth;
    log_join(log);
    return record_switch(log, stack, stack->depth, time);
}

static void hand_back(const struct thread *thread, uint32_t gate)
{
    const struct log *log = &thread->log;
    const struct stack *stack = thread->shadow.current;

    if (!log->offset)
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

static bool record(struct thread *thread, const struct hit *hit)
{
    const uint64_t time = clock_ticks();
    struct repair repair;

    if (!take_over(thread, time))
        return false;
    if (!shadow_repair(&thread->shadow, hit, thread->mask, &repair)) {
        writer_out_of_memory();
        return false;
    }
    return record_repair(thread, &repair, time) &&
           (repair.orphan || hit_kind(hit) == SLED_EVENT_NONE || record_hit(thread, hit, time));
}

static void hit_job(struct thread *thread, void *hit)
{
    /* Read first, so that a session that ends meanwhile still shuts the fast path. */
    const uint32_t gate = __atomic_load_n(&process.gate, __ATOMIC_ACQUIRE);

    if (session_handler() != &trace_handler)
        return;
    if (record(thread, hit))
        hand_back(thread, gate);
    else
        session_halt();
}

void trace_slow_path(struct hit *hit)
{
    thread_run(hit_job, hit);
}

static void end_thread_job(struct thread *thread, void *unused)
{
    const uint64_t time = clock_ticks();
    struct repair repair;

    (void)unused;
    if (session_handler() != &trace_handler || thread->log.trace != writer_serial())
        return;
    take_over(thread, time);
    shadow_clear(&thread->shadow, &repair);
    if (!record_repair(thread, &repair, time) || !log_release(&thread->log))
        session_halt();
}

static void thread_ends(void)
{
    thread_run(end_thread_job, NULL);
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
    (void)unused;
    session_report_unmatched();
    threads_visit(note_name);
    /* Unlike a buffer, its saved copy has a checksum. */
    if (thread->log.trace == writer_serial() && take_over(thread, clock_ticks()))
        log_release(&thread->log);
    writer_mark_exit(!session.options.quiet);
}

static void process_exits(void)
{
    thread_run(exit_job, NULL);
}

static const struct trampolines *start(const struct options *options)
{
    clock_choose(options->clock == CLOCK_CHOICE_AUTO);
    if (!writer_open(options, false) || !describe_process(options))
        return NULL;
    return clock_kind == SLED_CLOCK_COUNTER ? &trace_counter_trampolines
                                            : &trace_monotonic_trampolines;
}

static bool forked(const struct options *options)
{
    writer_disown();
    if (options->children == CHILDREN_NONE || !writer_open(options, true) ||
        !describe_process(options))
        return false;
    for (struct module *module = modules; module; module = module->next)
        if (module->loaded && !describe_module(module))
            return false;
    return true;
}

const struct handler trace_handler = {
    .start = start,
    .prepare = describe_module,
    .forked = forked,
    .note = describe_gap,
    .thread_ends = thread_ends,
    .process_exits = process_exits,
    .out_of_memory = writer_out_of_memory,
};
