/* The open trace file and its limits, for this folder's other modules. Call under LOCK_WRITER. The
   first failure ends the trace: it is reported and marked in the header, and later ones are quiet.
 */
#ifndef SLED_RECORDER_FILE_FILE_H
#define SLED_RECORDER_FILE_FILE_H

#include "common/abi/trace.h"
#include "recorder/file/path.h"

extern __attribute__((visibility("hidden"))) struct trace_file {
    struct output output;
    struct sled_trace_header *header; /* mapped, so that even a full disk cannot hide an ending */
    bool writable;
    uint64_t size;
    uint64_t max_size; /* less what snapshots have taken */
    uint64_t reserve;  /* of that, for what is neither a ring nor a snapshot */
    uint64_t next_disk_check;
} trace_file;

/* These four return false if the trace has ended. */
bool file_append(const void *head, size_t head_size, const void *body, size_t body_size);
bool file_append_zeros(size_t size);
bool file_pad_to_page(void);
bool file_fail(long error);

void file_fail_at_max_size(void);

/* What is left of max_size, less the reserve. */
uint64_t file_room(void);

/* Over `window`, or if that is NULL, anywhere. Returns NULL if the trace has ended. */
void *file_map(void *window, size_t size, uint64_t offset);

/* Marks the header, and gives back the blocks that were allocated ahead. */
void file_end(enum sled_trace_ending ending);

void file_close(void);

/* The same in a forked child, where the header is not mapped. */
void file_disown(void);

/* `size` is a multiple of 8, and `body` is aligned likewise. Needs no lock. */
static inline struct sled_chunk file_chunk_head(enum sled_chunk_kind kind, const void *body,
                                                size_t size)
{
    return sled_chunk_head(kind, (uint32_t)(sizeof(struct sled_chunk) + size),
                           sled_chunk_body_check(kind, body, size / sizeof(uint64_t)));
}

#endif
