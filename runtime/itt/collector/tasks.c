/* Tasks, regions and markers. */
#include "itt/collector/tasks.h"

#include "itt/collector/handles.h"
#include "itt/collector/times.h"
#include "recorder/annotations.h"

enum {
    REMEMBERED_TASKS = 8,
};

/* A trace keeps no ids of nested tasks or markers, but metadata may name its owner by one. Short
   keys, since a library that is opened late gets little initial-exec storage. */
static __thread __attribute__((tls_model("initial-exec"))) struct {
    uint32_t depth;
    uint32_t marker;
    uint32_t tasks[REMEMBERED_TASKS];
} recent;

static inline uint32_t shorten(uint64_t key)
{
    return (uint32_t)(key ^ key >> 32);
}

enum sled_trace_scope scope_of_key(uint64_t key)
{
    if (shorten(key) == recent.tasks[recent.depth % REMEMBERED_TASKS] || !key)
        return SLED_TRACE_SCOPE_TASK;
    return shorten(key) == recent.marker ? SLED_TRACE_SCOPE_MARKER : SLED_TRACE_SCOPE_SPAN;
}

void collect_task_begin(domain_handle domain, struct itt_id id, struct itt_id parent,
                        string_handle name)
{
    (void)parent;
    recent.tasks[++recent.depth % REMEMBERED_TASKS] = shorten(key_of(&id));
    annotate_task_begin(label_from(domain, name));
}

void collect_task_end(domain_handle domain)
{
    recent.tasks[recent.depth-- % REMEMBERED_TASKS] = 0;
    annotate_task_end(domain_from(domain));
}

void collect_task_begin_fn(domain_handle domain, struct itt_id id, struct itt_id parent,
                           const void *function)
{
    collect_task_begin(domain, id, parent, handle_of_function(function));
}

void collect_task_begin_ex(domain_handle domain, clock_handle clock, uint64_t time,
                           struct itt_id id, struct itt_id parent, string_handle name)
{
    times_discard(clock, time);
    collect_task_begin(domain, id, parent, name);
}

void collect_task_begin_fn_ex(domain_handle domain, clock_handle clock, uint64_t time,
                              struct itt_id id, struct itt_id parent, const void *function)
{
    collect_task_begin_ex(domain, clock, time, id, parent, handle_of_function(function));
}

void collect_task_end_ex(domain_handle domain, clock_handle clock, uint64_t time)
{
    collect_task_end(domain);
    times_discard(clock, time);
}

void collect_task_begin_overlapped(domain_handle domain, struct itt_id id, struct itt_id parent,
                                   string_handle name)
{
    (void)parent;
    annotate_span_begin(label_from(domain, name), SLED_SPAN_TASK, key_of(&id));
}

void collect_task_end_overlapped(domain_handle handle, struct itt_id id)
{
    struct domain *domain = domain_from(handle);

    annotate_span_end(domain ? &domain->label : NULL, SLED_SPAN_TASK, key_of(&id));
}

void collect_task_begin_overlapped_ex(domain_handle domain, clock_handle clock, uint64_t time,
                                      struct itt_id id, struct itt_id parent, string_handle name)
{
    times_discard(clock, time);
    collect_task_begin_overlapped(domain, id, parent, name);
}

void collect_task_end_overlapped_ex(domain_handle domain, clock_handle clock, uint64_t time,
                                    struct itt_id id)
{
    collect_task_end_overlapped(domain, id);
    times_discard(clock, time);
}

void collect_region_begin(domain_handle domain, struct itt_id id, struct itt_id parent,
                          string_handle name)
{
    collect_task_begin_overlapped(domain, id, parent, name);
}

void collect_region_end(domain_handle domain, struct itt_id id)
{
    collect_task_end_overlapped(domain, id);
}

void collect_marker(domain_handle domain, struct itt_id id, string_handle name,
                    enum itt_scope scope)
{
    recent.marker = shorten(key_of(&id));
    annotate_marker(label_from(domain, name),
                    scope == ITT_SCOPE_MARKER ? SLED_TRACE_SCOPE_THREAD : scope_from(scope));
}

void collect_marker_ex(domain_handle domain, clock_handle clock, uint64_t time, struct itt_id id,
                       string_handle name, enum itt_scope scope)
{
    times_discard(clock, time);
    collect_marker(domain, id, name, scope);
}
