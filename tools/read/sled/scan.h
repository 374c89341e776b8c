/* The one pass over a trace file that opening it makes. */
#ifndef SLED_TOOLS_SCAN_H
#define SLED_TOOLS_SCAN_H

#include "read/model.h"

/* Walks the chunks of a trace whose header is read, and fills in the rest of `trace`. */
void trace_scan(struct trace *trace, struct functions *functions);

#endif
