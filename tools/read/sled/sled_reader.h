/* Reads the traces that Sled's runtime writes. */
#ifndef SLED_TOOLS_SLED_READER_H
#define SLED_TOOLS_SLED_READER_H

#include "read/reader.h"

extern const struct reader sled_reader;

/* Reads only the header. Returns false if `path` is no trace. */
bool trace_peek(const char *path, struct sled_trace_header *header);

#endif
