/* Files that are saved beside the trace and count against its limits: snapshots. Call with signals
   blocked. A failure here does not end the trace. */
#ifndef SLED_RECORDER_FILE_BESIDE_H
#define SLED_RECORDER_FILE_BESIDE_H

#include "common/abi/trace.h"
#include "recorder/file/path.h"

/* What tells a saved file from any other that may take its name. */
struct beside_mark {
    char *path; /* allocated; NULL if there is no file */
    unsigned number;
    struct file_identity identity;
    struct sled_trace_header header;
};

/* Set the first three fields, and zero the rest. The file is created by the first write. */
struct beside_file {
    const char *path;         /* NULL for the next of PATH.snap1, PATH.snap2, … */
    struct beside_mark *mark; /* or NULL. The file that it tells of gives way to this one. */
    struct text *problem;     /* says why there is an error */
    int error;
    bool is_open;
    bool is_successor; /* it is hidden, until it is whole and takes the other's name */
    bool fills_place;  /* the other has gone already */
    unsigned number;
    uint64_t allowance; /* taken from max_size */
    struct output output;
};

/* Under LOCK_WRITER, as a trace begins. */
void beside_reset(void);

/* Maps the trace's first `size` bytes for reading, or returns NULL. */
const void *beside_map_trace(size_t size);

/* Does nothing after an error. */
void beside_write(struct beside_file *file, const void *bytes, size_t size, uint64_t offset);

/* `header` is as written, and gives the size. Returns 0; or an error number, and then all is as it
   was before: EFBIG for max_size. */
int beside_finish(struct beside_file *file, const struct sled_trace_header *header);

/* Removes the file, and gives back its share of max_size. The mark keeps the name for another. */
void beside_vacate(struct beside_mark *mark);

void beside_forget(struct beside_mark *mark);

/* How many this trace has. */
unsigned beside_count(void);

#endif
