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
    const struct function *function = function_by_id(naming->id);
    const char *linker_name = function_decode(function).name;
    const struct module *module = modules;
    char name[16 << 10];
    struct text text = text_in(name, sizeof name);

    (void)thread;
    if (!*linker_name) {
        while (naming->id - module->first_id >= module->function_count)
            module = module->next;
        text_format(&text, "%s+0x%lx", path_name(module->path),
                    function->address - module->image.bias);
    }
    naming->name = name_intern(
        text.length || function_demangle(linker_name, name, sizeof name) ? name : linker_name);
    if (!naming->name)
        session_out_of_memory();
}

static __attribute__((noinline)) struct itt_string_handle *first_handle(uint32_t id)
{
    struct naming naming = {id, NULL};

    thread_run(naming_job, &naming);
    if (!naming.name)
        return NULL;

    /* A handler that jumped out of this would leave the client's mutex locked. */
    const signal_mask mask = signals_block();
    struct itt_string_handle *handle = itt_string_handle(naming.name);

    signals_restore(mask);
    __atomic_store_n(&function_by_id(id)->handle, handle, __ATOMIC_RELEASE);
    return handle;
}

static inline void begin_task(struct thread_tasks *tasks, uint32_t id)
{
    struct itt_string_handle *handle =
        __atomic_load_n(&function_by_id(id)->handle, __ATOMIC_ACQUIRE);
    __typeof__(itt.task_begin) task_begin = itt.task_begin;

    if (UNLIKELY(!domain->flags || !task_begin || (!handle && !(handle = first_handle(id)))))
        return;
    tasks->open++;
    task_begin(domain, (struct itt_id){0}, (struct itt_id){0}, handle);
}

static inline void end_tasks(struct thread_tasks *tasks, uint64_t left_open)
{
    while (tasks->open > left_open) {
        __typeof__(itt.task_end) task_end = itt.task_end;

        tasks->open--;
        if (LIKELY(domain->flags && task_end))
            task_end(domain);
    }
}

static void begin_deferred(uint32_t id)
{
    begin_task(&hot.thread->tasks, id);
}

static void end_deferred(void)
{
    struct thread *thread = hot.thread;

    if (thread->tasks.open > stack_top(thread->shadow.current)->stamp)
        end_tasks(&thread->tasks, thread->tasks.open - 1);
}

static void repair_job(struct thread *thread, void *argument)
{
    struct repair_request *request = argument;

    request->done = true;
    if (!request->hit)
        shadow_clear(&thread->shadow, &request->repair);
    else if (!(request->done = shadow_repair(&thread->shadow, request->hit, &request->repair)))
        session_out_of_memory();
}

/* Returns whether the hit still has to be reported. */
static __attribute__((noinline)) bool repair(struct thread *thread, const struct hit *hit)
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

static inline void report(struct thread *thread, const struct hit *hit)
{
    if (UNLIKELY(!stack_expects(thread->shadow.current, hit)) && !repair(thread, hit))
        return;

    struct stack *stack = thread->shadow.current;

    if (hit_kind(hit) == SLED_EVENT_ENTRY) {
        struct frame *frame = stack_push(stack, hit);

        frame->stamp = thread->tasks.open + 1;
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

/* Runs `work`, which calls the collector, without the program noticing: errno is kept, and a
   cancellation point in the collector is not one for the program. */
static inline __attribute__((always_inline)) void
guarded(struct thread *thread, void (*work)(struct thread *, const struct hit *),
        const struct hit *hit)
{
    struct thread_tasks *tasks = &thread->tasks;
    volatile uintptr_t guard = ~(uintptr_t)&guard;
    const int error_number = *tasks->error_number;

    tasks->deferral.guard = &guard;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &tasks->cancel_state);
    if (UNLIKELY(tasks->deferral.queue.count))
        deferral_replay(&tasks->deferral, begin_deferred, end_deferred);
    work(thread, hit);
    pthread_setcancelstate(tasks->cancel_state, NULL);
    tasks->deferral.guard = NULL;
    *tasks->error_number = error_number;
}

static __attribute__((noinline)) void flush(struct thread *thread)
{
    const signal_mask mask = signals_block();

    guarded(thread, report_nothing, NULL);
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
        process_move_gate();
    }
    if (!shielded && !tasks->deferral.allocator.sp)
        tasks->gate = gate;
}

static __attribute__((noinline)) void on_unusual_sled(const struct hit *hit)
{
    struct admission admission = {hit, VERDICT_LEAVE};

    thread_run(admit_job, &admission);
    if (admission.verdict == VERDICT_LEAVE)
        return;

    struct thread *thread = hot.thread;
    const signal_mask mask = signals_block();

    if (admission.verdict == VERDICT_RECOVER) {
        pthread_setcancelstate(thread->tasks.cancel_state, NULL);
        guarded(thread, report_end, hit);
    }
    guarded(thread, admission.verdict == VERDICT_FLUSH ? report_nothing : report, hit);
    signals_restore(mask);
}

void itt_on_sled(struct hit *hit)
{
    struct thread *thread = hot.thread;

    if (UNLIKELY(!thread || thread->tasks.gate != process.gate || thread->tasks.deferral.guard ||
                 function_by_id(hit_function(hit))->state & FUNCTION_ALLOCATOR)) {
        on_unusual_sled(hit);
        return;
    }
    guarded(thread, report, hit);
    if (UNLIKELY(thread->tasks.deferral.queue.count))
        flush(thread);
}

/* pthread_exit, cancellation and exit leave calls open. */
static void thread_ends(void)
{
    struct thread *thread = hot.thread;

    if (!thread || !thread->tasks.error_number)
        return;

    const signal_mask mask = signals_block();

    guarded(thread, report_end, NULL);
    signals_restore(mask);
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

bool itt_handler_connect(void)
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

static const struct trampolines *start(const struct options *options)
{
    (void)options;
    return &itt_trampolines;
}

static bool prepare(struct module *module)
{
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        struct function *function = function_by_id(id);

        if (function->state & FUNCTION_WANTED &&
            deferral_is_allocator(function_decode(function).name))
            function->state |= FUNCTION_ALLOCATOR;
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
