/* The one pass over a trace file that opening it makes. */
#ifndef SLED_TOOLS_SCAN_H
#define SLED_TOOLS_SCAN_H

#include "read/model.h"

/* Walks the chunks of a trace whose header is read, and fills in the rest of `trace`. */
void trace_scan(struct trace *trace, struct functions *functions);

struct found_chunk {
    struct trace_chunk place; /* its thread and sequence mean something only if it has events */
    struct sled_chunk head;
    struct sled_events_head events;
};

/* Moves `found` on to the next chunk in the file, or from zeros to the first. False at the end. */
bool trace_next_chunk(struct trace *trace, struct found_chunk *found);

#endif
