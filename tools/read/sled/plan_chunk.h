/* Decodes a VALUE_PLAN chunk. */
#ifndef SLED_TOOLS_PLAN_CHUNK_H
#define SLED_TOOLS_PLAN_CHUNK_H

#include "read/model.h"

/* The trace's functions must be known. Returns false if the body is malformed. */
bool plan_chunk_read(struct trace *trace, const char *body, size_t size);

#endif
