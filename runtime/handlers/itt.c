/* Keeps each thread's ITT tasks equal to its shadow stack. `task_end` names no task, so one missed
   end would shift every later one. A frame's stamp is how many tasks are open once it has begun. */
#include "handlers/itt.h"

#include "base/message.h"
#include "base/process.h"
#include "handlers/thread.h"
#include "itt/client.h"

#include <errno.h>
#include <stdlib.h>

struct admission {
    const struct hit *hit;
    enum verdict verdict;
};

struct repair_request {
    const struct hit *hit; /* NULL to close every call */
    struct repair repair;
    bool done;
};

struct naming {
    uint32_t id;
    struct name *name;
};

static struct itt_domain *domain;

/* Set once a signal handler has jumped out of the collector, to keep that from happening again. */
static bool shielded;

static void naming_job(struct thread *thread, void *argument)
{
    struct naming *naming = argument;
    const struct sled_function function = function_decode(naming->id);
    const char *linker_name = function.name;
    const struct module *module = modules;
    char name[16 << 10];
    struct text text = text_in(name, sizeof name);

    (void)thread;
    if (!*linker_name) {
        while (naming->id - module->first_id >= module->function_count)
            module = module->next;
        text_format(&text, "%s+0x%lx", path_name(module->path),
                    function.address - module->image.bias);
    }
    naming->name = name_intern(
        text.length || function_demangle(linker_name, name, sizeof name) ? name : linker_name);
    if (!naming->name)
        session_out_of_memory();
}

static struct itt_string_handle *first_handle(uint32_t id)
{
    struct naming naming = {id, NULL};

    thread_run(naming_job, &naming);
    if (!naming.name)
        return NULL;

    struct itt_string_handle *handle = itt_string_handle(naming.name);

    /* With no handle at hand, an allocator's entry is always unusual, and so is deferred. */
    if (!(*function_state(id) & FUNCTION_ALLOCATOR))
        __atomic_store_n(function_handle(id), handle, __ATOMIC_RELEASE);
    return handle;
}

static inline void begin_named_task(struct thread_tasks *tasks, struct itt_string_handle *name)
{

    __typeof__(itt.task_begin) task_begin = itt.task_begin;

    if (LIKELY(domain->flags && task_begin)) {
        tasks->open++;
        task_begin(domain, (struct itt_id){0}, (struct itt_id){0}, name);
    }
}

static void begin_task(struct thread_tasks *tasks, uint32_t id)
{
    struct itt_string_handle *name = __atomic_load_n(function_handle(id), __ATOMIC_ACQUIRE);

    if (domain->flags && (name || (name = first_handle(id))))
        begin_named_task(tasks, name);
}

static inline void end_task(struct thread_tasks *tasks)
{
    __typeof__(itt.task_end) task_end = itt.task_end;

    tasks->open--;
    if (LIKELY(domain->flags && task_end))
        task_end(domain);
}

static void end_tasks(struct thread_tasks *tasks, uint64_t left_open)
{
    while (tasks->open > left_open)
        end_task(tasks);
}

static void begin_deferred(uint32_t id)
{
    begin_task(&hot.thread->tasks, id);
}

static void end_deferred(void)
{
    struct thread *thread = hot.thread;

    if (thread->tasks.open > stack_top(thread->shadow.current)->stamp)
        end_task(&thread->tasks);
}

static void repair_job(struct thread *thread, void *argument)
{
    struct repair_request *request = argument;

    request->done = true;
    if (!request->hit)
        shadow_clear(&thread->shadow, &request->repair);
    else if (!(request->done =
                   shadow_repair(&thread->shadow, request->hit, thread->mask, &request->repair)))
        session_out_of_memory();
}

/* Returns whether the hit still has to be reported. */
static bool repair(struct thread *thread, const struct hit *hit)
{
    struct repair_request request = {.hit = hit};

    thread_run(repair_job, &request);

    struct stack *stack = thread->shadow.current;

    /* A task cannot be parked or change threads, so a fiber's are ended and begun again. */
    if (request.repair.switched || !request.done)
        end_tasks(&thread->tasks, 0);
    for (uint32_t depth = 1; request.repair.switched && depth <= stack->depth; depth++) {
        begin_task(&thread->tasks, frame_function(&stack->frames[depth]));
        stack->frames[depth].stamp = thread->tasks.open;
    }
    end_tasks(&thread->tasks, stack_top(stack)->stamp);
    return request.done && !request.repair.orphan;
}

static void report(struct thread *thread, const struct hit *hit)
{
    if (UNLIKELY(!stack_expects(thread->shadow.current, hit)) && !repair(thread, hit))
        return;

    struct stack *stack = thread->shadow.current;

    if (hit_kind(hit) == SLED_EVENT_ENTRY) {
        struct frame *frame = stack_push(stack, hit);

        begin_task(&thread->tasks, hit_function(hit));
        frame->stamp = thread->tasks.open;
    } else if (hit_kind(hit) != SLED_EVENT_NONE) {
        stack_cut(stack, stack->depth - 1);
        end_tasks(&thread->tasks, stack_top(stack)->stamp);
    }
}

static void report_nothing(struct thread *thread, const struct hit *hit)
{
    (void)thread, (void)hit;
}

static void report_end(struct thread *thread, const struct hit *hit)
{
    repair(thread, hit);
}

/* From here the thread's state is the caller's alone: a signal handler's sleds will be deferred. */
static inline void take_guard(struct thread_tasks *tasks, volatile uintptr_t *guard)
{
    *guard = ~(uintptr_t)guard;
    tasks->deferral.guard = guard;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void drop_guard(struct thread_tasks *tasks)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tasks->deferral.guard = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* The program must not notice the collector: neither its errno nor its cancellation points. */
static inline void enter_collector(struct thread_tasks *tasks)
{
    tasks->saved_error_number = *tasks->error_number;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &tasks->cancel_state);
}

static inline void leave_collector(struct thread_tasks *tasks)
{
    pthread_setcancelstate(tasks->cancel_state, NULL);
    *tasks->error_number = tasks->saved_error_number;
}

static signal_mask block_all_but_faults(void)
{
    const signal_mask blocked = ALL_BUT_FAULTS;
    signal_mask previous = 0;

    SYSTEM(rt_sigprocmask, SIG_BLOCK, &blocked, &previous, sizeof blocked);
    return previous;
}

/* Reports what was deferred, and then does `work`. */
static void guarded(struct thread *thread, void (*work)(struct thread *, const struct hit *),
                    const struct hit *hit)
{
    const signal_mask mask = block_all_but_faults();
    struct thread_tasks *tasks = &thread->tasks;
    volatile uintptr_t guard;

    take_guard(tasks, &guard);
    enter_collector(tasks);
    if (tasks->deferral.queue.count)
        deferral_replay(&tasks->deferral, begin_deferred, end_deferred);
    work(thread, hit);
    leave_collector(tasks);
    drop_guard(tasks);
    signals_restore(mask);
}

static void admit_job(struct thread *thread, void *argument)
{
    struct admission *admission = argument;
    struct thread_tasks *tasks = &thread->tasks;
    const uint32_t gate = __atomic_load_n(&process.gate, __ATOMIC_ACQUIRE);

    tasks->gate = GATE_SHUT;
    tasks->error_number = &errno;
    if (session_handler() != &itt_handler)
        return;
    admission->verdict = deferral_judge(&tasks->deferral, admission->hit, thread->mask);
    if (admission->verdict == VERDICT_RECOVER && !shielded) {
        shielded = true;
        message("a signal handler jumped out of a call to the collector, so one task may have lost "
                "its begin or end; from now on signals wait for the collector, which is slower");
        process_move_gate();
    }
    if (!shielded && !tasks->deferral.allocator.sp)
        tasks->gate = gate;
}

static __attribute__((noinline)) void on_unusual_sled(uintptr_t sp, uint32_t tag, uint32_t gap,
                                                      uintptr_t return_address)
{
    const struct hit hit = {sp, tag, gap, return_address};
    struct admission admission = {&hit, VERDICT_LEAVE};

    thread_run(admit_job, &admission);
    if (admission.verdict == VERDICT_RECOVER) {
        pthread_setcancelstate(hot.thread->tasks.cancel_state, NULL);
        guarded(hot.thread, report_end, &hit);
    }
    if (admission.verdict != VERDICT_LEAVE)
        guarded(hot.thread, admission.verdict == VERDICT_FLUSH ? report_nothing : report, &hit);
}

static inline bool may_go_straight(const struct thread *thread)
{
    return thread && thread->tasks.gate == process.gate && !thread->tasks.deferral.guard;
}

static inline void finish_straight(struct thread *thread)
{
    drop_guard(&thread->tasks);
    if (UNLIKELY(thread->tasks.deferral.queue.count))
        guarded(thread, report_nothing, NULL);
}

void itt_on_entry(uintptr_t sp, uint32_t tag, uint32_t gap, uintptr_t return_address)
{
    struct itt_string_handle *name =
        __atomic_load_n(function_handle(tag & SLED_EVENT_VALUE_MASK), __ATOMIC_ACQUIRE);
    struct thread *thread = hot.thread;
    volatile uintptr_t guard;

    if (LIKELY(name && may_go_straight(thread))) {
        take_guard(&thread->tasks, &guard);

        struct stack *stack = thread->shadow.current;

        if (LIKELY(stack_expects_entry(stack, sp))) {
            struct frame *frame = stack_push(stack, &(struct hit){sp, tag, gap, return_address});

            enter_collector(&thread->tasks);
            begin_named_task(&thread->tasks, name);
            frame->stamp = thread->tasks.open;
            leave_collector(&thread->tasks);
            finish_straight(thread);
            return;
        }
        drop_guard(&thread->tasks);
    }
    on_unusual_sled(sp, tag, gap, return_address);
}

void itt_on_exit(uintptr_t sp, uint32_t tag)
{
    struct thread *thread = hot.thread;
    volatile uintptr_t guard;

    if (LIKELY(may_go_straight(thread))) {
        take_guard(&thread->tasks, &guard);

        struct stack *stack = thread->shadow.current;

        if (LIKELY(stack_expects_exit(stack, sp, tag) &&
                   stack_top(stack)[-1].stamp < thread->tasks.open)) {
            stack->depth--;
            enter_collector(&thread->tasks);
            end_task(&thread->tasks);
            leave_collector(&thread->tasks);
            finish_straight(thread);
            return;
        }
        drop_guard(&thread->tasks);
    }
    on_unusual_sled(sp, tag, 0, 0);
}

void itt_on_landing(uintptr_t sp, uint32_t tag)
{
    on_unusual_sled(sp, tag, 0, 0);
}

void itt_on_sled(struct hit *hit)
{
    if (hit_kind(hit) == SLED_EVENT_ENTRY)
        itt_on_entry(hit->sp, hit->tag, hit->gap, hit->return_address);
    else if (hit_kind(hit) == SLED_EVENT_NONE)
        itt_on_landing(hit->sp, hit->tag);
    else
        itt_on_exit(hit->sp, hit->tag);
}

static void end_all_tasks(void *thread)
{
    guarded(thread, report_end, NULL);
}

/* pthread_exit, cancellation and exit leave calls open. */
static void thread_ends(void)
{
    if (hot.thread && hot.thread->tasks.error_number)
        context_call_preserving(end_all_tasks, hot.thread);
}

static void halt_job(struct thread *thread, void *unused)
{
    (void)thread, (void)unused;
    session_report_unmatched();
    session_silence();
}

/* The collector is about to be finalised, so this is the last that it hears. */
static void process_exits(void)
{
    if (session_handler() != &itt_handler)
        return;
    thread_ends();
    thread_run(halt_job, NULL);
    if (deferral_losses)
        message("%lu calls inside signal handlers or the allocator did not reach the collector",
                deferral_losses);
}

static bool connect_collector(void)
{
    const char *error = NULL;

    if (!itt_connect(&error)) {
        message("cannot load the collector in " ITT_COLLECTOR_VARIABLE ": %s; unset it to use "
                "Sled's own recorder. Running untraced.",
                error);
        return false;
    }
    domain = itt.task_begin && itt.task_end ? itt_domain("sled") : NULL;
    if (!domain) {
        message("the collector %s takes no tasks; an older one needs " ITT_GROUPS_VARIABLE
                "=structure. Running untraced.",
                itt_collector_named());
        return false;
    }
    /* Exit handlers run in reverse, so this comes just before the collector's. */
    if (itt_collector_cleans_up_at_exit())
        atexit(process_exits);
    VERBOSE("sending tasks to %s", itt_collector_named());
    return true;
}

static void connect_job(void *connected)
{
    *(bool *)connected = connect_collector();
}

/* A collector's constructor may change the floating-point modes, as -ffast-math's does. */
bool itt_handler_connect(void)
{
    const int error_number = errno;
    bool connected = false;

    context_call_preserving(connect_job, &connected);
    errno = error_number;
    return connected;
}

static const struct trampolines *start(const struct options *options)
{
    (void)options;
    return &itt_trampolines;
}

static bool prepare(struct module *module)
{
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        if (*function_state(id) & FUNCTION_WANTED &&
            deferral_is_allocator(function_decode(id).name))
            *function_state(id) |= FUNCTION_ALLOCATOR;
    }
    return true;
}

static bool forked(const struct options *options)
{
    itt_forked();
    return options->children != CHILDREN_NONE;
}

const struct handler itt_handler = {
    .start = start,
    .prepare = prepare,
    .forked = forked,
    .thread_ends = thread_ends,
    .process_exits = process_exits,
};
