/* A snapshot as it is being written: chunks gather in memory, and go to the file in large pieces.
   So saving takes little memory, however large the rings are. */
#ifndef SLED_RECORDER_SNAPSHOT_SHEET_H
#define SLED_RECORDER_SNAPSHOT_SHEET_H

#include "recorder/file/beside.h"

#include <errno.h>

enum {
    SHEET_SIZE = 1 << 20,
};

struct sheet {
    struct beside_file file;
    uint64_t written; /* the file's offset for the bytes at hand */
    size_t count;
    _Alignas(uint64_t) unsigned char bytes[SHEET_SIZE];
};

static inline uint64_t sheet_size(const struct sheet *sheet)
{
    return sheet->written + sheet->count;
}

/* Past max_size nothing is written, but the size that it would have is still wanted. */
static inline bool sheet_goes_on(const struct sheet *sheet)
{
    return !sheet->file.error || sheet->file.error == EFBIG;
}

void sheet_add(struct sheet *sheet, const void *bytes, size_t size);

/* `size` is a multiple of 8, and `body` is aligned likewise. */
void sheet_add_chunk(struct sheet *sheet, enum sled_chunk_kind kind, const void *body, size_t size);

/* Takes back what has been added since it had that size. */
void sheet_rewind(struct sheet *sheet, uint64_t size);

/* Puts the header in place of the first bytes. Returns as beside_finish. */
int sheet_finish(struct sheet *sheet, const struct sled_trace_header *header);

#endif
