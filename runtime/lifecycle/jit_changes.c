/* Keeps the living methods, the trace and perf's files in step. */
#include "lifecycle/jit_changes.h"

#include "jit/perf.h"
#include "os/lock.h"
#include "session/job.h"
#include "session/session.h"

struct change_call {
    void (*job)(void *argument);
    void *argument;
};

/* Under LOCK_CONTROL: the backend that is told of this change, until it fails. */
static const struct backend *recording;

static void change_job(void *argument)
{
    const struct change_call *call = argument;
    const struct backend *entered = session_enter();

    lock(LOCK_CONTROL);

    const struct backend *backend = session_backend();
    const bool was_recording = backend && backend->jit_load;

    recording = was_recording ? backend : NULL;
    call->job(call->argument);

    const bool ended = was_recording && !recording;

    unlock(LOCK_CONTROL);
    if (entered && ended)
        session_end(SESSION_END_FAILED);
    if (entered)
        session_leave();
}

bool jit_change(void (*job)(void *argument), void *argument)
{
    return job_run(change_job, &(struct change_call){job, argument});
}

static void record(struct method *method)
{
    DEBUG_ASSERT(hot.busy);
    if (recording && !recording->jit_load(method))
        recording = NULL;
}

void jit_load(struct method *method)
{
    perf_load(method);
    methods_add(method);
    record(method);
}

void jit_update(const struct method *method, struct method *part)
{
    part->record.id = method->record.id;
    part->record.parent = method->record.parent;
    part->record.change = SLED_JIT_UPDATE;
    perf_update(method);
    record(part);
}

void jit_unload_list(const struct method *list)
{
    for (; list && recording; list = list->next)
        if (list->record.change && !recording->jit_unload(list))
            recording = NULL;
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
