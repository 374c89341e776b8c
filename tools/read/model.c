/* Looks up a trace's modules, labels and times. */
#include "read/model.h"

#include <stdlib.h>
#include <sys/param.h>

static int id_against_module(const void *key, const void *element)
{
    const uint32_t id = *(const uint32_t *)key;
    const struct sled_trace_module *module = &((const struct trace_module *)element)->id;

    return id < module->first_id ? -1 : id - module->first_id >= module->function_count;
}

struct trace_module *trace_module(const struct trace *trace, uint32_t function_id)
{
    return trace->modules.count ? bsearch(&function_id, trace->modules.items, trace->modules.count,
                                          sizeof *trace->modules.items, id_against_module)
                                : NULL;
}

const struct trace_label *trace_label(const struct trace *trace, uint64_t id)
{
    const uint32_t found = keymap_get(&trace->labels_by_id, id);

    return found ? &trace->labels.items[found - 1] : NULL;
}

uint64_t trace_ns(const struct trace *trace, uint64_t ticks)
{
    return timebase_ns(&trace->timebase, MAX(ticks, trace->header.start_ticks));
}

uint64_t trace_duration_ns(const struct trace *trace, uint64_t ticks)
{
    return timebase_line_ns(&(struct timebase_line){.rate = trace->timebase.overall_rate}, ticks);
}
