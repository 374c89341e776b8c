/* Opens a trace of any format that has a reader. */
#ifndef SLED_TOOLS_TRACE_OPEN_H
#define SLED_TOOLS_TRACE_OPEN_H

#include "read/model.h"

/* Ends the tool with a message if `path` is no trace. Damage further in becomes notices. */
void trace_open(struct trace *trace, const char *path, struct functions *functions);
void trace_close(struct trace *trace);

#endif
