/* The trace's folder, for a process that may since have changed its root or its user. */
#ifndef SLED_RECORDER_FILE_PLACE_H
#define SLED_RECORDER_FILE_PLACE_H

#include <stdbool.h>

/* Before a session's first trace is created, and after. */
void place_forget(void);
void place_note(const char *trace_path);

/* The tail of `path`, a file in that folder, that names it from the present root or working folder.
   With none, or for any other file, `path` itself. */
const char *place_reach(const char *path);

/* Whether `result`, of creating a file, is a failure that comes of such a change. */
bool place_is_shut(long result);

#endif
