/* Saves a copy of a flight recording, while its threads run on. Call with signals blocked, inside
   session_enter. It uses no thread-local storage. */
#ifndef SLED_RECORDER_SNAPSHOT_SNAPSHOT_H
#define SLED_RECORDER_SNAPSHOT_SNAPSHOT_H

#include "recorder/stores/ring.h"

enum {
    SNAPSHOT_REMARK_SIZE = 480,
};

struct snapshot_request {
    struct sled_trace_trigger trigger;
    struct ring_hold *hold; /* on the slow call, or NULL */
    const char *path;       /* NULL for the next of PATH.snap1, PATH.snap2, … */
    const char *subject;    /* the slow or stuck function's name, or NULL */
    const char *remark;     /* what the rings do not show, or NULL */
    uint32_t tid;           /* of a stuck call's thread, or 0 */
    bool announce;
};

/* Returns 0, or an error number after a message. Unless `saved_path` is NULL it gets the file's
   absolute path, in PATH_MAX bytes. */
int snapshot_save(const struct snapshot_request *request, char *saved_path);

#endif
