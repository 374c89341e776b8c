/* A file that perf looks for by name, in a folder that others can write in. Call with signals
   blocked. Those that return long give 0 or minus the error. */
#ifndef SLED_JIT_PERF_FILE_H
#define SLED_JIT_PERF_FILE_H

#include "recorder/file/path.h"

/* Creates the file at `file->path`. One of the user's own that is there moves aside; but with
   `shared`, one that this process wrote, through another JIT, is added to. -EEXIST for any other
   file or link. */
long perf_file_create(struct output *file, bool shared);

/* Memory that cannot be read, as the code of another process, is written as zeros. */
long perf_file_append(struct output *file, const void *bytes, size_t size);

#endif
