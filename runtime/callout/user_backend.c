/* The sink that is the program's handler. */
#include "callout/user_backend.h"

#include "callout/fast.h"
#include "registers.h"

static bool begin(struct thread_tasks *tasks, uint32_t id, const struct hit *hit)
{
    struct sled_call call = {.size = sizeof call, .id = id, .kind = SLED_CALL_ENTRY};

    if (tasks->open == tasks->id_capacity) {
        uint32_t *ids = tasks_grow(tasks->ids, &tasks->id_capacity, sizeof *ids);

        if (!ids) {
            callout_out_of_memory();
            return false;
        }
        tasks->ids = ids;
    }
    tasks->ids[tasks->open] = id;
    if (hit)
        call.has_argument = hit_register(hit, function_record(id)->argument, &call.argument);
    ((sled_handler *)tasks->handler.function)(&call, tasks->handler.data);
    return true;
}

static void end(struct thread_tasks *tasks, enum sled_call_kind kind)
{
    const struct sled_call call = {
        .size = sizeof call, .id = tasks->ids[tasks->open], .kind = kind};

    ((sled_handler *)tasks->handler.function)(&call, tasks->handler.data);
}

static const struct sink sink = {&user_backend, false, begin, end, NULL};

static const struct trampolines *start(const struct options *options)
{
    (void)options;
    callout_start(&sink);
    return callout_choose_trampolines();
}

static bool forked(const struct options *options)
{
    (void)options;
    return true;
}

const struct backend user_backend = {
    .name = "the program's own handler",
    .capabilities = BACKEND_CALLS_PROGRAM,
    .thread_part = &callout_thread_part,
    .start = start,
    .prepare = callout_prepare,
    .forked = forked,
    .keep_exits = callout_keep_exits,
    .process_exits = callout_process_exits,
};
