/* Orders, states and searches the records of patching. */
#include "read/patchings.h"

#include "util/shorten.h"

#include <stdlib.h>

#define NAMED_DROPS 3

struct drops {
    char *names; /* of the first few */
    size_t count;
};

static int by_id_and_time(const void *left, const void *right)
{
    const struct sled_trace_patching *a = left, *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->ticks != b->ticks)
        return a->ticks < b->ticks ? -1 : 1;
    return a->patched - b->patched;
}

static void add_drop(struct drops *drops, struct functions *functions, uint32_t function)
{
    char *earlier = drops->names;
    /* A new one adds no "#2", which would mean another function in the listing below a notice. */
    struct shortener shortener = {0};

    functions->all.items[function].dropped = true;
    if (++drops->count > NAMED_DROPS)
        return;
    drops->names = xalloc_format("%s%s%s", earlier ? earlier : "", earlier ? ", " : "",
                                 shorten_to_bare(&shortener, function_name(functions, function)));
    shortener_free(&shortener);
    free(earlier);
}

static void state_drops(struct trace *trace, const struct drops *drops)
{
    char *rest = drops->count > NAMED_DROPS
                     ? xalloc_format(" and %zu more", drops->count - NAMED_DROPS)
                     : xalloc_string("");

    notice(&trace->notices, TRACE_INCOMPLETE,
           "the budget dropped %s%s, so %s figures are partial; 'sledtrace info' says when",
           drops->names, rest, drops->count == 1 ? "its" : "their");
    free(rest);
}

/* Marks the functions that the budget, or else the program, has changed. */
static void mark(struct trace *trace, struct functions *functions, bool by_budget)
{
    struct keymap seen = {0};
    struct drops drops = {0};

    for (size_t i = 0; i < trace->patchings.count; i++) {
        const struct sled_trace_patching *patching = &trace->patchings.items[i];
        const uint32_t function = trace_function(trace, patching->id);

        if ((patching->by_budget != 0) != by_budget || keymap_get(&seen, function))
            continue;
        keymap_put(&seen, function, 1);
        functions->all.items[function].partial = true;
        if (by_budget)
            add_drop(&drops, functions, function);
        else
            notice(&trace->notices, TRACE_INCOMPLETE,
                   "%s was unpatched for part of the run, so its figures are partial",
                   function_name(functions, function));
    }
    if (drops.count)
        state_drops(trace, &drops);
    free(drops.names);
    keymap_free(&seen);
}

void patchings_finish(struct trace *trace, struct functions *functions)
{
    if (!trace->patchings.count)
        return;
    qsort(trace->patchings.items, trace->patchings.count, sizeof *trace->patchings.items,
          by_id_and_time);
    mark(trace, functions, true);
    mark(trace, functions, false);
}

const struct sled_trace_patching *patchings_find(const struct trace *trace, uint32_t id,
                                                 uint64_t start_ns, uint64_t end_ns)
{
    const struct sled_trace_patching *all = trace->patchings.items;
    size_t later = 0;

    for (size_t high = trace->patchings.count; later < high;) {
        const size_t middle = later + (high - later) / 2;

        if (all[middle].id < id ||
            (all[middle].id == id && trace_ns(trace, all[middle].ticks) <= start_ns))
            later = middle + 1;
        else
            high = middle;
    }
    /* The record is written first, so a call can begin just after it. */
    for (size_t i = later - (later > 0); i <= later && i < trace->patchings.count; i++)
        if (all[i].id == id && !all[i].patched && trace_ns(trace, all[i].ticks) <= end_ns)
            return &all[i];
    return NULL;
}

static int by_start(const void *left, const void *right)
{
    const struct drop_span *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

void patchings_list_drops(const struct trace *trace, drop_spans *spans)
{
    const struct sled_trace_patching *all = trace->patchings.items;
    size_t merged = 0;

    spans->count = 0;
    for (size_t i = 0; i < trace->patchings.count; i++) {
        const bool ends = i + 1 < trace->patchings.count && all[i + 1].id == all[i].id;

        if (all[i].by_budget && !all[i].patched)
            *ARRAY_PUSH(spans) =
                (struct drop_span){trace_ns(trace, all[i].ticks),
                                   ends ? trace_ns(trace, all[i + 1].ticks) : UINT64_MAX};
    }
    if (!spans->count)
        return;
    qsort(spans->items, spans->count, sizeof *spans->items, by_start);
    for (size_t i = 1; i < spans->count; i++) {
        if (spans->items[i].start > spans->items[merged].end)
            spans->items[++merged] = spans->items[i];
        else if (spans->items[i].end > spans->items[merged].end)
            spans->items[merged].end = spans->items[i].end;
    }
    spans->count = merged + 1;
}

bool drop_spans_meet(const drop_spans *spans, uint64_t start, uint64_t end)
{
    size_t first = 0;

    for (size_t high = spans->count; first < high;) {
        const size_t middle = first + (high - first) / 2;

        if (spans->items[middle].end < start)
            first = middle + 1;
        else
            high = middle;
    }
    return first < spans->count && spans->items[first].start <= end;
}
