/* Keeps the living methods, the trace and perf's files in step. */
#include "api/jit.h"

#include "os/lock.h"
#include "session/job.h"
#include "recorder/backend.h"
#include "jit/perf.h"
#include "recorder/log/jit_records.h"

struct change_call {
    void (*job)(void *argument);
    void *argument;
};

/* Under LOCK_CONTROL. */
static bool recording;

static void change_job(struct thread *thread, void *argument)
{
    const struct change_call *call = argument;

    (void)thread;

    const struct backend *entered = session_enter();

    lock(LOCK_CONTROL);

    const bool was_recording = session.backend == &recorder_backend;

    recording = was_recording;
    call->job(call->argument);

    const bool ended = was_recording && !recording;

    unlock(LOCK_CONTROL);
    if (entered && ended)
        session_halt();
    if (entered)
        session_leave();
}

bool jit_change(void (*job)(void *argument), void *argument)
{
    return thread_run(change_job, &(struct change_call){job, argument});
}

void jit_load(struct method *method)
{
    perf_load(method);
    methods_add(method);
    recording = recording && jit_record(method);
}

void jit_update(const struct method *method, struct method *part)
{
    part->record.id = method->record.id;
    part->record.parent = method->record.parent;
    part->record.change = SLED_JIT_UPDATE;
    perf_update(method);
    recording = recording && jit_record(part);
}

void jit_unload_list(const struct method *list)
{
    for (; list && recording; list = list->next)
        recording = !list->record.change || jit_record_unload(list);
}

static void enable_perf(void *argument)
{
    const struct options *options = argument;

    perf_enable(options->perf == PERF_MAP, options->children != CHILDREN_NONE);
}

void jit_heed(const struct options *options)
{
    if (options->perf != PERF_NONE)
        jit_change(enable_perf, (void *)options);
}
