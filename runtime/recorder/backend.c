/* The recorder's slow path: a full buffer, a stack to repair, a new thread, epoch or process. */
#include "recorder/backend.h"

#include "arch/branch.h"
#include "os/clock.h"
#include "os/origin.h"
#include "os/fork_page.h"
#include "session/patch_plan.h"
#include "recorder/log/thread_names.h"
#include "recorder/calls.h"
#include "recorder/append.h"
#include "recorder/snapshot/trigger.h"
#include "recorder/log/jit_records.h"
#include "recorder/log/metadata.h"
#include "recorder/stores/file.h"
#include "recorder/stores/profile.h"
#include "recorder/stores/ring.h"
#include "recorder/file/writer.h"

#include <pthread.h>
#include <string.h>

enum {
    /* Room for what a repair writes before the log and the shadow stack agree again. */
    REPAIR_WORDS = 8,
    ADVICE_STRIDE = 127,
};

struct request {
    recorder_writer *write;
    const void *argument;
};

/* Brings the thread's log and shadow up to date with the fast path, and shuts that. */
static bool take_over(struct thread *thread, uint64_t time)
{
    const struct log_position cursor = {(uint16_t)hot.cursor, (uint16_t)(hot.cursor >> 16),
                                        (uint32_t)(hot.cursor >> 32) / FRAME_STRIDE};
    struct log *log = &thread->log;
    struct stack *stack = thread->shadow.current;

    hot.cursor = HOT_SHUT;
    if (log->trace == writer_serial()) {
        log_catch_up(log, cursor);
        stack->depth = log->position.depth;
        return (!log_policy.store->stands_alone || log_reserve(log, REPAIR_WORDS, time)) &&
               record_pause(thread, time);
    }
    /* After a fork the buffer is the parent's, and moving on, so only the cursor can tell. */
    if (log->capacity && cursor.depth <= stack->capacity)
        stack->depth = cursor.depth;
    thread_join_session(thread, session_serial());
    stack = thread->shadow.current;
    log_join(log);
    return record_switch(log, stack, stack->depth, time) && record_pause(thread, time);
}

static uint32_t hidden_offset(const struct stack *stack)
{
    const uint64_t depth = session_depth_limit(!stack->depth);

    return depth <= stack->capacity ? (uint32_t)depth * FRAME_STRIDE : UINT32_MAX;
}

static void hand_back(const struct thread *thread, uint32_t revision)
{
    const struct log *log = &thread->log;
    const struct stack *stack = thread->shadow.current;

    if (!log->capacity)
        return;
    hot.cursor = (uint64_t)stack->depth * FRAME_STRIDE << 32 |
                 (uint32_t)log->position.generation << 16 | log->position.index;
    hot.events = log->window->events;
    hot.frames = stack->frames;
    hot.floor = stack_floor(stack) - HOT_STACK_USE;
    hot.hidden = hidden_offset(stack);
    hot.limit = hot.hidden < UINT32_MAX ? hot.hidden : stack->capacity * FRAME_STRIDE;
    if (log->early_entries)
        hot.limit = 0;
    hot.key = log->epoch ^ revision;
}

static bool write_hit(struct log *log, uint64_t time, const void *hit)
{
    (void)log;
    return record_hit(hot.thread, hit, time);
}

static void retry_dropped(struct log *log)
{
    const uint64_t time = clock_ticks();

    if (budget_retry(time))
        log_begin_stall(log, time);
}

static void write_job(struct thread *thread, void *argument)
{
    const struct request *request = argument;
    /* Read first, so that a session that ends meanwhile still shuts the fast path. */
    const uint32_t revision = __atomic_load_n(&process.revision, __ATOMIC_ACQUIRE);
    const struct backend *backend = session_enter();

    if (backend == &recorder_backend && !thread->leave_callout) {
        const uint64_t time = clock_ticks();
        const bool written = take_over(thread, time) && log_check_name(&thread->log, time) &&
                             request->write(&thread->log, time, request->argument);

        if (written) {
            retry_dropped(&thread->log);
            trigger_check_signal(thread->mask, time);
        }
        if (written && log_end_stall(&thread->log))
            hand_back(thread, revision);
        else
            session_halt();
    }
    if (backend)
        session_leave();
}

void recorder_write(recorder_writer *write, const void *argument)
{
    if (session_backend() != &recorder_backend)
        return;
    thread_leave_callout();
    thread_run(write_job, &(struct request){write, argument});
}

void recorder_slow_path(struct hit *hit)
{
    if (recorder_append_hit(hit))
        return;

    const uint64_t start = *function_role(hit_function(hit)) & ROLE_PROBED ? clock_ticks() : 0;

    /* If the jump is going to fault, let it do so while the program's handler can still run. */
    if (hit_kind(hit) == SLED_EVENT_TAIL)
        branch_jump_target(hit);
    /* A thread that has made no traced call cannot have skipped one. */
    if (hit_kind(hit) != SLED_EVENT_NONE || hot.thread)
        recorder_write(write_hit, hit);
    if (start && hot.thread)
        hot.thread->meter.probed_ticks += clock_ticks() - start;
}

static uint32_t open_function(uint32_t depth)
{
    return frame_function(&hot.thread->shadow.current->frames[depth]);
}

/* Without a budget, a sample is enough for the advice. */
static void observe(const uint64_t *events, size_t count)
{
    uint32_t entries[LOG_WINDOW_SIZE / sizeof *events];
    const size_t stride = session.options.budget ? 1 : ADVICE_STRIDE;
    const uint32_t last_id = function_last_id();
    size_t taken = 0;

    for (size_t at = 0; at < count; at += stride) {
        const uint32_t id = sled_event_value(events[at]);

        if (sled_event_kind(events[at]) == SLED_EVENT_ENTRY && id && id <= last_id)
            entries[taken++] = id;
        else if (stride == 1)
            at += sled_event_payload_words(events[at]);
    }
    hot.thread->meter.cost_ticks += budget_ticks_of(count);
    budget_review(&hot.thread->meter, entries, taken);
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

static void write_if_joined(recorder_writer *write)
{
    if (hot.thread && hot.thread->log.trace == writer_serial())
        recorder_write(write, NULL);
}

static void thread_ends(void)
{
    /* In a forked child that has hit no sled, this would begin a trace. */
    if (process.generation)
        write_if_joined(write_thread_end);
}

static void finish(enum sled_trace_ending ending)
{
    trigger_report_conflict(&session.options);
    writer_end(ending, !session.options.quiet &&
                           strcmp(session.options.output, origin()->recorded_output) != 0);
    if (!session.options.quiet)
        budget_print_advice();
}

static void exit_job(struct thread *thread, void *unused)
{
    (void)unused;
    session_report_unmatched();
    if (!session_enter())
        return;
    trigger_check_signal_at_exit(thread->mask);
    trigger_finish();
    thread_names_refresh();
    finish(SLED_ENDING_EXIT);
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

    thread_names_refresh();
    if (log->trace == writer_serial()) {
        log_catch_up(log, log->position);
        log_release(log);
    }
    threads_visit(drop_buffer);
    finish(SLED_ENDING_STOPPED);
}

static void release(void)
{
    threads_visit(drop_buffer);
    log_policy.store->reset(NULL);
    writer_close();
}

static bool begin_trace(const struct options *options, bool is_forked)
{
    if (log_policy.store)
        log_policy.store->reset(NULL);
    log_policy = (struct log_policy){options->mode == MODE_FLIGHT    ? &ring_store
                                     : options->mode == MODE_PROFILE ? &profile_store
                                                                     : &file_store,
                                     open_function, observe};
    log_policy.store->reset(options);
    if (!writer_open(options, log_policy.store->mode, is_forked) ||
        !metadata_write_process(options, is_forked) || !jit_record_living())
        return false;
    budget_start();
    writer_state_cost(budget_ticks_of(2));
    trigger_arm(options);
    return true;
}

static const struct trampolines *start(const struct options *options)
{
    threads_visit(drop_buffer);
    metadata_forget_warnings();
    clock_choose(options->clock == CLOCK_CHOICE_AUTO);
    if (!begin_trace(options, false))
        return NULL;
    return clock_kind == SLED_CLOCK_COUNTER ? &recorder_counter_trampolines
                                            : &recorder_monotonic_trampolines;
}

/* Another thread may have been half way through it at the fork, and is not here to go on. */
static void finish_unpatching(void)
{
    for (const struct module *module = modules; module; module = module->next) {
        for (uint32_t id = module->first_id; module->loaded && id < module_end_id(module); id++) {
            if (*function_state(id) & FUNCTION_PATCHED &&
                !(*function_state(id) & FUNCTION_WANTED)) {
                patch_plan_settle();
                return;
            }
        }
    }
}

static bool forked(const struct options *options)
{
    writer_disown();
    if (options->children == CHILDREN_NONE || !begin_trace(options, true)) {
        if (hot.thread)
            drop_buffer(hot.thread);
        return false;
    }
    for (struct module *module = modules; module; module = module->next)
        if (module->loaded && !metadata_write_inherited(module))
            return false;
    finish_unpatching();
    return metadata_write_inherited_warnings();
}

static void begin_child_job(struct thread *thread, void *unused)
{
    (void)thread, (void)unused;
    session_notice_fork();
}

/* An interpreter imports every system call, so its imports count only if it has sleds itself. */
static bool may_drop_rights(void)
{
    uintptr_t importer = 0;

    if (!origin_may_drop_rights(&importer))
        return false;
    for (const struct module *module = modules; module; module = module->next)
        if (module->loaded && (module->image.bias == importer || !*module->image.loader_name))
            return true;
    return false;
}

/* A child's trace waits for its first call, so that one that only execs leaves none. But a worker
   that gives up its rights first could no longer create it. */
static void begin_child(void)
{
    if (session_backend() == &recorder_backend && session.options.children != CHILDREN_NONE &&
        may_drop_rights())
        thread_run(begin_child_job, NULL);
}

void recorder_init(void)
{
    pthread_atfork(NULL, NULL, begin_child);
}

const struct backend recorder_backend = {
    .start = start,
    .prepare = metadata_write_module,
    .forked = forked,
    .note = metadata_write_warning,
    .changes = metadata_write_changes,
    .stop = stop,
    .release = release,
    .thread_ends = thread_ends,
    .process_exits = process_exits,
    .out_of_memory = writer_out_of_memory,
};
