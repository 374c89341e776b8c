/* The recorder as a backend: how its traces begin and end, in a process and in its children. */
#include "recorder/backend.h"

#include "os/clock.h"
#include "os/origin.h"
#include "os/fork_page.h"
#include "session/patch_plan.h"
#include "recorder/log/thread_names.h"
#include "recorder/ages.h"
#include "recorder/call_values.h"
#include "recorder/calls.h"
#include "recorder/coroutines.h"
#include "recorder/earlier/open_calls.h"
#include "recorder/earlier/survey.h"
#include "recorder/log/thread_log.h"
#include "recorder/observe.h"
#include "recorder/off_cpu/off_cpu.h"
#include "recorder/probes.h"
#include "recorder/routes.h"
#include "recorder/samples/own_sample.h"
#include "recorder/samples/wait_sample.h"
#include "recorder/slow_path.h"
#include "session/advice.h"
#include "session/job.h"
#include "recorder/snapshot/on_request.h"
#include "recorder/snapshot/saver.h"
#include "recorder/snapshot/signal_trigger.h"
#include "recorder/snapshot/slow_call.h"
#include "recorder/snapshot/slow_span.h"
#include "recorder/log/jit_records.h"
#include "recorder/log/metadata.h"
#include "recorder/stores/file.h"
#include "recorder/stores/profile.h"
#include "recorder/stores/ring.h"
#include "recorder/stores/sample_store.h"
#include "recorder/file/writer.h"
#include "values/peer.h"

#include <pthread.h>
#include <string.h>

static uint32_t open_function(uint32_t depth)
{
    return frame_function(&hot.thread->shadow.current->frames[depth]);
}

static struct open_values open_values(uint32_t depth)
{
    return call_values_of(&hot.thread->shadow.current->frames[depth]);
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

    observe_last_events(log);
    /* A flight recording will forget its name, which is what voids a sighting of it. */
    survey_withdraw_if_recording(hot.thread);
    shadow_clear(&hot.thread->shadow, &repair);
    return calls_record_repair(hot.thread, &repair, time) &&
           log_extended(log, SLED_EXTENDED_THREAD_END, NULL, 0, time) &&
           write_release(log, time, unused);
}

static void write_if_joined(slow_path_writer *write)
{
    if (hot.thread && thread_log(hot.thread)->trace == writer_serial())
        slow_path_write(write, NULL);
}

static void thread_ends(void)
{
    /* In a forked child that has hit no sled, this would begin a trace. */
    if (process.generation)
        write_if_joined(write_thread_end);
}

static void finish(enum sled_trace_ending ending)
{
    signal_trigger_report_conflict(session_options());
    sample_store_save();
    writer_end(ending, !session_options()->quiet &&
                           strcmp(session_options()->output, origin()->recorded_output) != 0);
    if (!session_options()->quiet)
        advice_print();
}

static void exit_job(void)
{
    session_report_unmatched();
    if (!session_enter())
        return;
    signal_trigger_check_at_exit(hot.thread->mask);
    saver_finish();
    survey_refresh(false);
    thread_names_refresh();
    finish(SLED_ENDING_EXIT);
    session_leave();
}

static void process_exits(void)
{
    write_if_joined(write_release);
    job_run_plain(exit_job);
}

/* Idle threads would otherwise keep the file mapped, and fault if it were truncated. */
static void drop_buffer(struct thread *thread)
{
    log_drop_buffer(thread_log(thread));
}

static void started(void)
{
    if (!session_enter())
        return;
    survey_begin();
    session_leave();
}

static void stopping(void)
{
    if (!session_enter())
        return;
    saver_hurry();
    survey_refresh(true);
    session_leave();
}

static bool note_changes(struct module *module, bool by_budget)
{
    open_calls_note_changes(module);
    return metadata_write_changes(module, by_budget);
}

static void stop(void)
{
    struct log *log = thread_log(hot.thread);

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
    survey_forget();
    off_cpu_end();
    peer_reset();
    writer_close();
}

static bool begin_trace(const struct options *options, bool is_forked)
{
    if (log_policy.store)
        log_policy.store->reset(NULL);
    log_policy =
        (struct log_policy){options->mode == MODE_FLIGHT    ? &ring_store
                            : options->mode == MODE_PROFILE ? &profile_store
                                                            : &file_store,
                            open_function, observe_events, off_cpu_pass_stall, open_values};
    log_policy.store->reset(options);
    survey_forget();
    open_calls_reset();
    if (!writer_open(options, log_policy.store->mode, is_forked) ||
        !metadata_write_process(options, is_forked) || !jit_record_living())
        return false;
    budget_start(&hot.thread->meter);
    writer_state_cost(meter_least_ticks_of(2));
    off_cpu_begin(options);
    saver_reset();
    slow_call_reset();
    slow_span_reset();
    own_samples_reset();
    wait_samples_reset();
    signal_trigger_arm(options);
    return true;
}

static const struct trampolines *start(const struct options *options)
{
    threads_visit(drop_buffer);
    metadata_forget_warnings();
    values_forget();
    ages_show_layout();
    clock_choose(options->clock == CLOCK_CHOICE_AUTO);
    if (!begin_trace(options, false))
        return NULL;
    return routes_choose(options);
}

static bool prepare(struct module *module)
{
    if (values_prepare(module) && coroutines_prepare(module) && probes_prepare(module))
        return metadata_write_module(module);
    writer_out_of_memory();
    return false;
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

static void begin_child_job(void)
{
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
    if (session_backend() == &recorder_backend && session_options()->children != CHILDREN_NONE &&
        may_drop_rights())
        job_run_plain(begin_child_job);
}

/* After process_init, whose fork handler must run first. */
static void init(void)
{
    off_cpu_init();
    pthread_atfork(NULL, NULL, begin_child);
}

static void init_log(struct thread *thread, void *window)
{
    thread_log(thread)->window = window;
}

/* Saves what the thread recorded after its last destructor. */
static void free_log(struct thread *thread)
{
    struct log *log = thread_log(thread);

    if (!session_enter())
        return;
    log_catch_up(log, log->position);
    log_release(log);
    session_leave();
}

static void tell_status(struct backend_status *status)
{
    const enum mode mode = session_options()->mode;

    status->takes_snapshots = mode == MODE_FLIGHT;
    if (mode == MODE_FLIGHT || mode == MODE_PROFILE)
        status->name = mode_table[mode].name;
    status->snapshots = writer_describe(status->path);
}

const struct backend recorder_backend = {
    .name = "trace",
    .capabilities = BACKEND_WRITES_TRACE,
    .thread_part = &(const struct thread_part){THREAD_SLOT_RECORDER, init_log, .free = free_log},
    .init = init,
    .start = start,
    .prepare = prepare,
    .forked = forked,
    .note = metadata_write_warning,
    .changes = note_changes,
    .started = started,
    .stopping = stopping,
    .jit_load = jit_record,
    .jit_unload = jit_record_unload,
    .status = tell_status,
    .snapshot = on_request_save,
    .stop = stop,
    .release = release,
    .thread_ends = thread_ends,
    .process_exits = process_exits,
    .out_of_memory = writer_out_of_memory,
};
