/* The one way from a chunk of events on disk to its events in memory. Nothing past this takes the
   size on disk for the number of events, so a chunk that must be decoded would be decoded here. */
#ifndef SLED_TOOLS_CHUNK_LOAD_H
#define SLED_TOOLS_CHUNK_LOAD_H

#include "read/model.h"

/* Memory for one chunk at a time, shared by the threads of a trace. A zeroed one is empty. */
struct chunk_buffer {
    uint64_t *words;
    size_t size;
};

struct loaded_chunk {
    struct sled_events_head head;
    uint64_t *events; /* in the buffer, until its next use */
    size_t count;     /* of words; the events stop early at one of kind NONE */
};

/* Returns false if the chunk is cut off, fails its check, or has been rewritten since the scan. */
bool chunk_load(const struct trace *trace, const struct trace_chunk *chunk,
                struct chunk_buffer *buffer, struct loaded_chunk *loaded);

#endif
