/* Joins each request's pieces with arrows. The track must have been described. */
#ifndef SLED_TOOLS_PERFETTO_FLOWS_H
#define SLED_TOOLS_PERFETTO_FLOWS_H

#include "output/flow_steps.h"
#include "output/perfetto/perfetto_writer.h"

/* For the pieces that begin before `time`, and in the middle of a call: each gets an instant. */
void perfetto_flows_pass(struct perfetto_writer *writer, struct flow_steps *steps,
                         const struct track *track, uint64_t time);

/* After that, while the event that begins the call is open: for the pieces that begin with it. */
void perfetto_flows_enter(struct perfetto_writer *writer, struct flow_steps *steps,
                          const struct track *track, const struct call *call);

#endif
