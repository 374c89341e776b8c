/* The unusual cases of reporting to outside code: repairs, deferred calls, and joining or leaving a
   session. A task can end only on its own thread, so when a session stops, the exits of open calls
   stay patched until each thread has come by. */
#include "callout/dispatch.h"

#include "arch/branch.h"
#include "os/message.h"
#include "callout/steps.h"
#include "values/table.h"

#include <errno.h>

enum {
    GUARD_PATIENCE = 200,
    FIRST_ORPHAN_CHECK = 64,
};

struct admission {
    const struct hit *hit; /* NULL for an annotation */
    enum verdict verdict;
};

struct repair_request {
    const struct hit *hit; /* NULL to close every call */
    struct repair repair;
    bool done;
};

typedef void guarded_work(struct thread *thread, const void *argument);

static const struct sink *latest_sink;

/* Set once a signal handler has jumped out of outside code, to keep that from happening again. */
static bool shielded;

static void out_of_memory_job(void)
{
    session_end(SESSION_END_OUT_OF_MEMORY);
}

void callout_out_of_memory(void)
{
    job_run_plain(out_of_memory_job);
}

static void send_annotation(const struct annotation *annotation)
{
    struct thread_tasks *tasks = tasks_of(hot.thread);

    if (!tasks->sink->shares_collector ||
        (annotation->kind != ANNOTATION_TASK_BEGIN && annotation->kind != ANNOTATION_TASK_END))
        itt_forward(annotation);
    else if (!tasks_annotate(tasks, annotation))
        callout_out_of_memory();
}

/* Otherwise what they call after the pause would seem to be called by their callers. */
static void begin_calls_from_pause(struct thread *thread)
{
    struct stack *stack = thread->shadow.current;
    uint32_t depth = stack->depth;

    if (!tasks_of(thread)->resumed)
        return;
    tasks_of(thread)->resumed = false;
    while (depth && stack->frames[depth - 1].stamp == tasks_of(thread)->open)
        depth--;
    while (depth++ < stack->depth) {
        tasks_begin(tasks_of(thread), frame_function(&stack->frames[depth]), NULL);
        stack->frames[depth].stamp = tasks_of(thread)->open;
    }
}

static void repair_job(void *argument)
{
    struct thread *thread = hot.thread;
    struct repair_request *request = argument;
    const uint32_t orphans = tasks_of(thread)->orphans;

    request->done = true;
    if (!request->hit)
        shadow_clear(&thread->shadow, &request->repair);
    else if (!(request->done =
                   shadow_repair(&thread->shadow, request->hit, thread->mask, &request->repair)))
        session_end(SESSION_END_OUT_OF_MEMORY);
    /* An exit that was left patched for an open call is slow for every other, so look, ever less
       often, whether that call has ended. */
    if (request->repair.orphan &&
        !(*function_state(hit_function(request->hit)) & FUNCTION_ENTRY_WANTED) &&
        tasks_of(thread)->orphans++ >= FIRST_ORPHAN_CHECK && !(orphans & (orphans - 1)))
        session_settle();
}

/* Returns whether the hit still has to be reported. */
static bool repair(struct thread *thread, const struct hit *hit)
{
    struct repair_request request = {.hit = hit};

    job_run(repair_job, &request);

    struct stack *stack = thread->shadow.current;

    if (!request.repair.switched && request.repair.abandoned)
        callout_end_lapsed(thread, request.repair.last_abandoned, request.repair.abandoned);
    else if (!request.repair.switched)
        callout_end_lapsed(thread, stack_top(stack) + request.repair.unwound,
                           request.repair.unwound);
    /* A task cannot be parked or change threads, so a fiber's are ended and begun again. */
    if (request.repair.switched || !request.done)
        tasks_leave_stack(tasks_of(thread));
    for (uint32_t depth = 1; request.repair.switched && depth <= stack->depth; depth++) {
        tasks_begin(tasks_of(thread), frame_function(&stack->frames[depth]), NULL);
        stack->frames[depth].stamp = tasks_of(thread)->open;
    }
    if (request.repair.switched || !request.done)
        tasks_enter_stack(tasks_of(thread));
    tasks_unwind(tasks_of(thread), stack_top(stack)->stamp);
    return request.done && !request.repair.orphan;
}

static void report_hit(struct thread *thread, const void *hit)
{
    /* A stop since the hit was admitted would not have kept this call's exit patched. */
    if (thread->session != session_serial() && hit_kind(hit) == SLED_EVENT_ENTRY)
        return;

    const bool reportable = callout_close_ended(thread, hit) != STEP_REPAIR || repair(thread, hit);

    begin_calls_from_pause(thread);
    if (reportable)
        callout_report(thread, hit);
}

static void report_repair(struct thread *thread, const void *hit)
{
    repair(thread, hit);
}

/* Reports what was deferred, and then does `work`, if any. */
static void guarded(struct thread *thread, guarded_work *work, const void *argument)
{
    const signal_mask blocked = ALL_BUT_FAULTS;
    struct thread_tasks *tasks = tasks_of(thread);
    signal_mask mask = 0;
    volatile uintptr_t guard;

    sys_sigprocmask(SIG_BLOCK, &blocked, &mask);
    take_guard(tasks, &guard);
    enter_callout(tasks);
    if (tasks->deferral.queue.first && tasks->sink)
        callout_replay(thread, send_annotation);
    if (work)
        work(thread, argument);
    leave_callout(tasks);

    const struct cancellation held = drop_guard_only(tasks);

    signals_restore(mask);
    cancellation_restore(held);
}

void callout_flush(struct thread *thread)
{
    guarded(thread, NULL, NULL);
}

/* In a job. Until the jump was noticed, calls below the guard passed for outside code's own. */
static void shield(void)
{
    if (shielded)
        return;
    shielded = true;
    message("a signal handler jumped out of a call to the collector, so one task may have lost its "
            "begin or end, and some later calls may be missing; from now on signals wait for the "
            "collector, which is slower");
    process_revise();
}

static void leave_session(void *argument)
{
    struct thread *thread = argument;
    struct thread_tasks *tasks = tasks_of(thread);

    if (!tasks->sink || (tasks->deferral.guard && !deferral_was_abandoned(&tasks->deferral)))
        return;
    if (tasks->deferral.guard)
        job_run_plain(shield);

    const bool lingers = tasks->open && thread->session != session_serial();

    thread->callout_revision = NO_REVISION;
    guarded(thread, report_repair, NULL);
    tasks->annotated_count = tasks->barrier = 0;
    tasks->deferral.allocator.sp = 0;
    tasks->sink = NULL;
    thread->leave_callout = NULL;
    if (lingers)
        job_run_plain(session_settle);
}

static enum verdict judge(struct thread *thread, const struct hit *hit)
{
    struct deferral *deferral = &tasks_of(thread)->deferral;
    const bool was_outside = !deferral->allocator.sp;
    const enum verdict verdict = deferral_judge(deferral, hit, thread->mask);

    /* By the time that the allocator's call is reported, the stack no longer shows which of the
       calls before it had lapsed. This marks them. */
    if (was_outside && deferral->allocator.sp)
        narrowing_step(thread->shadow.current, hit);
    return verdict;
}

static void admit_job(void *argument)
{
    struct thread *thread = hot.thread;
    struct admission *admission = argument;
    struct thread_tasks *tasks = tasks_of(thread);
    const uint32_t revision = __atomic_load_n(&process.revision, __ATOMIC_ACQUIRE);
    const uint32_t serial = session_serial();
    const struct sink *sink = latest_sink;
    const struct callback handler = session_options()->handler;

    /* If those two are a later session's, the serial below is too: see `withdraw` in session.c. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    thread->callout_revision = NO_REVISION;
    if (session_backend() != sink->backend || session_serial() != serial ||
        (tasks->sink && thread->session != serial))
        return;
    thread_join_session(thread, serial);
    tasks->sink = sink;
    tasks->cancellation_word = outlets_word(sink);
    tasks->handler = handler;
    thread->leave_callout = leave_session;
    tasks->error_number = &errno;
    tasks->resumed |= tasks->muted;
    tasks->muted = thread->ignored || session_is_paused();
    tasks->resumed &= !tasks->muted;
    thread->callout_is_unusual = !sink->shares_collector || tasks->muted;
    admission->verdict = admission->hit ? judge(thread, admission->hit) : VERDICT_DELIVER;
    if (admission->verdict == VERDICT_RECOVER)
        shield();
    if (!shielded && !tasks->deferral.allocator.sp)
        thread->callout_revision = revision;
}

static enum verdict admit(const struct hit *hit)
{
    struct admission admission = {hit, VERDICT_LEAVE};

    if (hot.thread && hot.thread->session != session_serial())
        leave_session(hot.thread);
    if (session_backend() == latest_sink->backend)
        job_run(admit_job, &admission);
    return admission.verdict;
}

/* Whether the hit has been left out or queued, with no job. */
static bool set_aside_quickly(struct thread *thread, const struct hit *hit)
{
    struct thread_tasks *tasks = tasks_of(thread);

    if (tasks->deferral.guard && deferral_is_own_call(&tasks->deferral, hit))
        return true;
    return thread->session == session_serial() &&
           deferral_add_quickly(&tasks->deferral, hit, stack_floor(thread->shadow.current));
}

void callout_slow_sled(const struct hit *hit)
{
    struct thread *thread = hot.thread;

    if (thread && !hot.busy && set_aside_quickly(thread, hit))
        return;
    /* If the jump is going to fault, let it do so while the program's handler can still run. */
    if (hit_kind(hit) == SLED_EVENT_TAIL)
        branch_jump_target(hit);

    enum verdict verdict = admit(hit);

    if (verdict == VERDICT_RESTART) {
        callout_flush(hot.thread);
        verdict = admit(hit);
    }
    if (verdict == VERDICT_RECOVER)
        guarded(hot.thread, report_repair, hit);
    if (verdict != VERDICT_LEAVE)
        guarded(hot.thread, verdict == VERDICT_FLUSH ? NULL : report_hit, hit);
    else if (hot.thread && tasks_of(hot.thread)->deferral.queue.first)
        outlets_hold_if_guarded(); /* a signal handler may reach a cancellation point */
}

static void report_annotation(struct thread *thread, const void *annotation)
{
    begin_calls_from_pause(thread);
    send_annotation(annotation);
}

void callout_annotate(const struct annotation *annotation)
{
    struct thread *thread = hot.thread;
    volatile uintptr_t guard;

    if (go_straight(thread, &guard)) {
        enter_callout(tasks_of(thread));
        send_annotation(annotation);
        leave_callout(tasks_of(thread));
        finish_straight(thread);
    } else if (thread && tasks_of(thread)->deferral.guard && tasks_of(thread)->sink &&
               tasks_of(thread)->sink->shares_collector) {
        /* A signal handler has interrupted the collector. */
        const signal_mask mask = signals_block();

        deferral_add_annotation(&tasks_of(thread)->deferral, annotation);
        signals_restore(mask);
    } else if (latest_sink && !(thread && tasks_of(thread)->deferral.guard) &&
               admit(NULL) == VERDICT_DELIVER) {
        guarded(hot.thread, report_annotation, annotation);
    } else {
        const int error_number = errno;
        struct cancellation held = NO_CANCELLATION;

        cancellation_hold(&held);
        itt_forward(annotation);
        errno = error_number;
        cancellation_restore(held);
    }
}

static void keep_exits_of(struct thread *thread)
{
    /* Time enough to push a frame. Outside code may take any time, so this cannot wait it out. */
    for (int i = 0; tasks_of(thread)->deferral.guard && i < GUARD_PATIENCE; i++)
        machine_relax();

    const bool has_open = __atomic_load_n(&tasks_of(thread)->deferral.guard, __ATOMIC_ACQUIRE) ||
                          tasks_of(thread)->open;
    /* Frames are never freed under a living thread, and only grow in number. */
    const struct stack *stack = __atomic_load_n(&thread->shadow.current, __ATOMIC_ACQUIRE);
    const uint32_t depth = __atomic_load_n(&stack->depth, __ATOMIC_ACQUIRE);

    for (uint32_t at = 1; has_open && at <= depth; at++) {
        const uint32_t id = frame_function(&stack->frames[at]);

        if (id && *function_state(id) & FUNCTION_EXITS_PATCHED)
            *function_state(id) |= FUNCTION_EXITS_WANTED;
    }
}

void callout_keep_exits(void)
{
    threads_visit(keep_exits_of);
}

void callout_start(const struct sink *sink)
{
    latest_sink = sink;
    values_forget();
}

bool callout_prepare(struct module *module)
{
    for (uint32_t id = module->first_id; id < module_end_id(module); id++)
        if (*function_state(id) & FUNCTION_WANTED &&
            deferral_is_allocator(function_decode(id).name))
            *function_state(id) |= FUNCTION_ALLOCATOR;
    return true;
}

static void exit_job(void)
{
    session_end(SESSION_END_EXITING);
}

/* Outside code is about to be finalised, so this is the last that it hears. */
void callout_process_exits(void)
{
    if (session_backend() != latest_sink->backend)
        return;
    thread_leave_callout();
    job_run_plain(exit_job);
    if (deferral_losses)
        message(
            "%lu calls or annotations inside signal handlers or the allocator were not reported",
            deferral_losses);
}

/* A cancellation may have cut a call to outside code short. */
static void forget_guard(struct thread *thread)
{
    tasks_of(thread)->deferral.guard = NULL;
}

static void free_part(struct thread *thread)
{
    tasks_free(tasks_of(thread));
}

const struct thread_part callout_thread_part = {THREAD_SLOT_CALLOUT, .ending = forget_guard,
                                                .free = free_part};
