/* The file of a trace, whatever its format. */
#ifndef SLED_TOOLS_TRACE_FILE_H
#define SLED_TOOLS_TRACE_FILE_H

#include "read/model.h"

/* Opens `trace->path`, or ends the tool with a message. */
void trace_file_open(struct trace *trace);

/* A process tree can have more traces than a tool may have open files. */
void trace_rest(struct trace *trace);
void trace_wake(struct trace *trace);

/* Returns how many bytes there were. */
size_t trace_read(const struct trace *trace, uint64_t offset, void *bytes, size_t size);

#endif
