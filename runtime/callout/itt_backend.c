/* The sink that is an ITT collector, and its straight path from a sled. */
#include "callout/itt_backend.h"

#include "os/clock.h"
#include "os/lock.h"
#include "os/message.h"
#include "callout/fast.h"
#include "callout/task_values.h"
#include "itt/client/client.h"
#include "program/function_name.h"
#include "session/advice.h"
#include "values/peer.h"

struct naming {
    uint32_t id;
    struct name *name;
};

extern const struct trampolines itt_fast_trampolines __attribute__((weak, visibility("hidden")));

struct itt_domain *calls_domain;

static void naming_job(void *argument)
{
    struct naming *naming = argument;

    naming->name = function_name(naming->id);
    if (!naming->name)
        session_end(SESSION_END_OUT_OF_MEMORY);
}

static struct itt_string_handle *first_handle(uint32_t id)
{
    struct naming naming = {id, NULL};

    job_run(naming_job, &naming);
    if (!naming.name)
        return NULL;

    struct itt_string_handle *handle = itt_string_handle(naming.name);

    /* With no handle at hand, an allocator's entry is always unusual, and so is deferred. */
    if (!(*function_state(id) & FUNCTION_ALLOCATOR))
        __atomic_store_n(function_handle(id), handle, __ATOMIC_RELEASE);
    return handle;
}

static inline bool begin_named(struct itt_string_handle *name)
{
    __typeof__(itt.task_begin) task_begin = itt.task_begin;

    if (UNLIKELY(!calls_domain->flags || !task_begin))
        return false;
    task_begin(calls_domain, (struct itt_id){0}, (struct itt_id){0}, name);
    return true;
}

static bool begin(struct thread_tasks *tasks, uint32_t id, const struct hit *hit)
{
    struct itt_string_handle *name = __atomic_load_n(function_handle(id), __ATOMIC_ACQUIRE);

    (void)tasks, (void)hit;
    return calls_domain->flags && (name || (name = first_handle(id))) && begin_named(name);
}

static inline void end(struct thread_tasks *tasks, enum sled_call_kind kind)
{
    __typeof__(itt.task_end) task_end = itt.task_end;

    (void)tasks, (void)kind;
    if (LIKELY(calls_domain->flags && task_end))
        task_end(calls_domain);
}

static void send_values(const struct read_values *values)
{
    if (calls_domain->flags)
        task_values_send(calls_domain, values);
}

static const struct sink sink = {&itt_backend, true, begin, end, send_values};

/* The three below take only the commonest hits: no jump, no repair, no function's first call, and
   none that is due to be timed. fast.c takes the rest. */
FAST_INLINE bool take_entry(struct thread *thread, const struct hit *hit)
{
    struct itt_string_handle *name =
        __atomic_load_n(function_handle(hit_function(hit)), __ATOMIC_ACQUIRE);
    struct thread_tasks *tasks = tasks_of(thread);
    struct stack *stack = thread->shadow.current;

    if (UNLIKELY(--tasks->untimed < 0 || (!name && !tasks->muted) || tasks->sink != &sink ||
                 !stack_expects_entry(stack, hit->sp)))
        return false;

    struct frame *frame = stack_push(stack, hit);

    if (LIKELY(!tasks->muted)) {
        enter_sink(tasks);
        tasks->open += begin_named(name);
        leave_callout(tasks);
    }
    frame->stamp = tasks->open;
    return true;
}

FAST_INLINE bool take_exit(struct thread *thread, const struct hit *hit)
{
    struct thread_tasks *tasks = tasks_of(thread);
    struct stack *stack = thread->shadow.current;

    if (UNLIKELY(--tasks->untimed < 0 || tasks->sink != &sink ||
                 !stack_expects_exit(stack, hit->sp, hit->tag) ||
                 (tasks->open <= tasks->barrier && stack_top(stack)[-1].stamp != tasks->open)))
        return false;
    stack->depth--;
    if (LIKELY(stack_top(stack)->stamp < tasks->open)) {
        enter_sink(tasks);
        tasks->open--;
        end(tasks, SLED_CALL_EXIT);
        leave_callout(tasks);
    }
    return true;
}

FAST_INLINE bool take_landing(struct thread *thread, const struct hit *hit)
{
    return stack_is_below_top(thread->shadow.current, hit->sp);
}

void itt_on_entry(uintptr_t sp, uint32_t tag, uint32_t frame_size, uintptr_t return_address)
{
    if (!callout_try_straight(take_entry, &(struct hit){sp, tag, frame_size, return_address}))
        callout_on_fields(sp, tag, frame_size, return_address);
}

void itt_on_exit(uintptr_t sp, uint32_t tag)
{
    if (!callout_try_straight(take_exit, &(struct hit){.sp = sp, .tag = tag}))
        callout_on_fields(sp, tag, 0, 0);
}

/* A thread that has made no traced call cannot have skipped one. */
void itt_on_landing(uintptr_t sp, uint32_t tag)
{
    if (!callout_try_straight(take_landing, &(struct hit){.sp = sp, .tag = tag}) && hot.thread)
        callout_on_fields(sp, tag, 0, 0);
}

static void print_advice(void)
{
    if (!session_options()->quiet)
        advice_print();
}

static void advice_job(void)
{
    lock(LOCK_CONTROL);
    print_advice();
    unlock(LOCK_CONTROL);
}

static void process_exits(void)
{
    if (session_backend() != &itt_backend)
        return;
    /* A forked child that has hit no sled still has its parent's account. */
    if (process.generation)
        job_run_plain(advice_job);
    callout_process_exits();
}

/* Other threads may yet end, with tasks open, and the collector's domain is about to be freed. */
static void collector_closes(void)
{
    static struct itt_domain disabled;

    process_exits();
    __atomic_store_n(&calls_domain, &disabled, __ATOMIC_RELEASE);
}

static void make_domain(void *unused)
{
    struct domain *sled = label_domain(name_intern("sled", 4));

    (void)unused;
    calls_domain = sled && itt.task_begin && itt.task_end ? itt_domain(sled) : NULL;
    if (calls_domain)
        itt_before_closing(collector_closes);
}

bool itt_backend_connect(void)
{
    if (itt_is_closed()) {
        message("the process is exiting, and the collector %s has closed. Running untraced.",
                itt_collector_path());
        return false;
    }
    if (!calls_domain)
        context_call_preserving(make_domain, NULL);
    if (calls_domain)
        VERBOSE("sending tasks to %s", itt_collector_path());
    else
        message("the collector %s takes no tasks; an older one needs " ITT_GROUPS_VARIABLE
                "=structure. Running untraced.",
                itt_collector_path());
    return calls_domain != NULL;
}

static const struct trampolines *start(const struct options *options)
{
    callout_start(&sink);
    clock_choose(true);
    clock_calibrate(clock_point());
    budget_start(&hot.thread->meter);
    if (options->budget || session_narrows())
        return callout_choose_trampolines();
    return &itt_fast_trampolines ? &itt_fast_trampolines : &itt_trampolines;
}

static bool prepare(struct module *module)
{
    if (values_prepare(module))
        return callout_prepare(module);
    message("out of memory. Running untraced.");
    return false;
}

static void stop(void)
{
    peer_reset();
    print_advice();
}

static bool forked(const struct options *options)
{
    itt_forked();
    budget_start(&hot.thread->meter);
    return options->children != CHILDREN_NONE;
}

const struct backend itt_backend = {
    .name = "itt",
    .thread_part = &callout_thread_part,
    .start = start,
    .prepare = prepare,
    .forked = forked,
    .keep_exits = callout_keep_exits,
    .stop = stop,
    .process_exits = process_exits,
};
