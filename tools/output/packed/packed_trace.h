/* Writes a trace again, compressed. */
#ifndef SLED_TOOLS_PACKED_TRACE_H
#define SLED_TOOLS_PACKED_TRACE_H

#include "read/model.h"

#include <stdio.h>

/* `trace` is Sled's, has no writer, and has been replayed with no sign of damage. `output` must be
   empty and able to seek. Returns the size written. */
uint64_t packed_trace_write(struct trace *trace, FILE *output);

#endif
