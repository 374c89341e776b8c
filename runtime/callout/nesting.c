/* Keeps calls and annotated tasks nested, though a task may begin in one function and end in
   another. One that outlives its function is ended with it and begun again; one that is ended from
   a deeper function waits until that has returned. */
#include "callout/nesting.h"

#include "os/array.h"
#include "os/memory.h"

enum {
    FIRST_CAPACITY = 16,
};

/* Inlined, it would cost every annotation a larger frame. */
__attribute__((noinline)) void *tasks_grow(void *items, uint32_t *capacity, size_t item_size)
{
    const signal_mask mask = signals_block();
    void *grown = array_grow(items, capacity, item_size, FIRST_CAPACITY);

    signals_restore(mask);
    return grown;
}

void tasks_free(struct thread_tasks *tasks)
{
    deferral_free(&tasks->deferral);
    memory_free(tasks->annotated, tasks->annotated_capacity * sizeof *tasks->annotated);
    memory_free(tasks->ids, tasks->id_capacity * sizeof *tasks->ids);
}

static void send_task(const struct annotated_task *task, bool begin)
{
    itt_forward(&(const struct annotation){begin ? ANNOTATION_TASK_BEGIN : ANNOTATION_TASK_END,
                                           .domain = task->domain,
                                           .name = begin ? task->name : NULL});
}

/* Sends the ends that were waiting, among the first `count` tasks. Returns how many are left. */
static uint32_t send_waiting_ends(const struct thread_tasks *tasks, uint32_t count)
{
    while (count && tasks->annotated[count - 1].ended &&
           tasks->annotated[count - 1].level == tasks->open)
        send_task(&tasks->annotated[--count], false);
    return count;
}

static void set_count(struct thread_tasks *tasks, uint32_t count)
{
    tasks->annotated_count = count;
    tasks->barrier =
        count ? tasks->annotated[count - 1].level + tasks->annotated[count - 1].ended : 0;
}

void tasks_begin(struct thread_tasks *tasks, uint32_t id, const struct hit *hit)
{
    if (!tasks->muted && tasks->sink->begin(tasks, id, hit))
        tasks->open++;
}

/* Ends the innermost call, after those of the first `count` tasks that are inside it. Returns how
   many are outside it. */
static uint32_t end_call(struct thread_tasks *tasks, uint32_t count, enum sled_call_kind kind,
                         const struct read_values *results)
{
    while (count && tasks->annotated[count - 1].level == tasks->open)
        send_task(&tasks->annotated[--count], false);
    if (results)
        tasks->sink->send_values(results);
    tasks->open--;
    tasks->sink->end(tasks, kind);
    return count;
}

/* Begins again, after the first `count` tasks, those from `cut` on that the program has not ended.
 */
static void begin_again(struct thread_tasks *tasks, uint32_t count, uint32_t cut)
{
    for (; cut < tasks->annotated_count; cut++) {
        if (tasks->annotated[cut].ended)
            continue;
        tasks->annotated[count] = tasks->annotated[cut];
        tasks->annotated[count].level = tasks->open;
        send_task(&tasks->annotated[count++], true);
    }
    set_count(tasks, count);
}

void tasks_end(struct thread_tasks *tasks, enum sled_call_kind kind,
               const struct read_values *results)
{
    const uint32_t outer = end_call(tasks, tasks->annotated_count, kind, results);

    begin_again(tasks, send_waiting_ends(tasks, outer), outer);
}

void tasks_unwind(struct thread_tasks *tasks, uint64_t left_open)
{
    uint32_t outer = tasks->annotated_count;

    while (tasks->open > left_open)
        outer = end_call(tasks, outer, SLED_CALL_UNWOUND, NULL);
    begin_again(tasks, send_waiting_ends(tasks, outer), outer);
}

void tasks_leave_stack(struct thread_tasks *tasks)
{
    uint32_t outer = tasks->annotated_count;

    while (tasks->open)
        outer = end_call(tasks, outer, SLED_CALL_UNWOUND, NULL);
    while (outer)
        send_task(&tasks->annotated[--outer], false);
}

void tasks_enter_stack(struct thread_tasks *tasks)
{
    begin_again(tasks, 0, 0);
}

static void end_annotated(struct thread_tasks *tasks, struct domain *domain)
{
    for (uint32_t at = tasks->annotated_count; at--;) {
        if (tasks->annotated[at].domain == domain && !tasks->annotated[at].ended) {
            tasks->annotated[at].ended = true;
            return;
        }
    }
    /* It began before the session did, so outside everything that is known. */
    for (uint32_t at = tasks->annotated_count++; at; at--)
        tasks->annotated[at] = tasks->annotated[at - 1];
    tasks->annotated[0] = (struct annotated_task){.domain = domain, .ended = true};
}

bool tasks_annotate(struct thread_tasks *tasks, const struct annotation *annotation)
{
    if (tasks->annotated_count == tasks->annotated_capacity) {
        struct annotated_task *grown =
            tasks_grow(tasks->annotated, &tasks->annotated_capacity, sizeof *grown);

        if (!grown)
            return false;
        tasks->annotated = grown;
    }
    if (annotation->kind == ANNOTATION_TASK_BEGIN) {
        tasks->annotated[tasks->annotated_count++] =
            (struct annotated_task){annotation->domain, annotation->name, tasks->open, false};
        itt_forward(annotation);
    } else {
        end_annotated(tasks, annotation->domain);
    }
    set_count(tasks, send_waiting_ends(tasks, tasks->annotated_count));
    return true;
}
