/* The one way from a chunk on disk to its contents in memory. Nothing past this takes the size on
   disk for the number of events. */
#ifndef SLED_TOOLS_CHUNK_LOAD_H
#define SLED_TOOLS_CHUNK_LOAD_H

#include "read/model.h"

/* Memory for one chunk at a time, shared by the threads of a trace. A zeroed one is empty. */
struct chunk_buffer {
    uint64_t *words;
    size_t capacity;
    uint64_t *stored; /* the body of a chunk that is being decoded */
    size_t stored_capacity;
};

struct loaded_chunk {
    struct sled_events_head head;
    uint64_t *events; /* in the buffer, until its next use */
    size_t count;     /* of words; the events stop early at one of kind NONE */
};

/* Returns false if the chunk is cut off, fails its check, or has been rewritten since the scan. */
bool chunk_load(const struct trace *trace, const struct trace_chunk *chunk,
                struct chunk_buffer *buffer, struct loaded_chunk *loaded);

void chunk_buffer_free(struct chunk_buffer *buffer);

/* What a PACKED chunk wraps, to be freed; or NULL if it is cut off or fails its check. */
uint64_t *chunk_unpack(const struct trace *trace, const struct trace_chunk *chunk, size_t *size);

#endif
