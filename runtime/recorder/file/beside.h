/* Files that are saved beside the trace and count against its limits: snapshots. Call with signals
   blocked. A failure here does not end the trace. */
#ifndef SLED_RECORDER_FILE_BESIDE_H
#define SLED_RECORDER_FILE_BESIDE_H

#include "recorder/file/path.h"

/* Under LOCK_WRITER, as a trace begins. */
void beside_reset(void);

/* Maps the trace's first `size` bytes for reading, or returns NULL. */
const void *beside_map_trace(size_t size);

/* Writes a new file, at `path` or else as the next PATH.snapN. Returns 0, or an error number and
   says why in `problem`. */
int beside_save(struct output *output, const char *path, const void *bytes, size_t size,
                struct text *problem);

/* How many this trace has had. */
unsigned beside_count(void);

#endif
