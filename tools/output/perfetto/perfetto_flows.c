/* Perfetto draws an arrow to each slice from the previous one that has the same flow id. */
#include "output/perfetto/perfetto_flows.h"

/* The fields of a TrackEvent; both are fixed64. */
enum {
    EVENT_FLOW = 47,
    EVENT_LAST_OF_FLOW = 48,
};

static void add_step(struct perfetto_writer *writer, const struct flow_step *step)
{
    protobuf_double(&writer->message, step->is_last ? EVENT_LAST_OF_FLOW : EVENT_FLOW, step->flow);
}

void perfetto_flows_pass(struct perfetto_writer *writer, struct flow_steps *steps,
                         const struct track *track, uint64_t time)
{
    for (const struct flow_step *step; (step = flow_steps_take(steps, track, time, NULL));) {
        perfetto_open_named(writer, track->tag, PERFETTO_INSTANT, step->time, "request",
                            function_name(writer->names.functions, step->name));
        add_step(writer, step);
        perfetto_close(writer);
    }
}

void perfetto_flows_enter(struct perfetto_writer *writer, struct flow_steps *steps,
                          const struct track *track, const struct call *call)
{
    for (const struct flow_step *step; (step = flow_steps_take(steps, track, call->start, call));)
        add_step(writer, step);
}
