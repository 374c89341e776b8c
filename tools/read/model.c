/* Looks up a trace's labels and times. */
#include "read/model.h"

#include <sys/param.h>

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
