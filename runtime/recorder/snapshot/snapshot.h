/* Saves a copy of a flight recording, while its threads run on. Call with signals blocked, inside
   session_enter. It uses no thread-local storage. */
#ifndef SLED_RECORDER_SNAPSHOT_SNAPSHOT_H
#define SLED_RECORDER_SNAPSHOT_SNAPSHOT_H

#include "recorder/file/beside.h"
#include "recorder/stores/hold.h"

enum {
    SNAPSHOT_REMARK_SIZE = 480,
};

/* A slow or stuck call, a signal or a request. */
struct cause {
    struct sled_trace_trigger trigger;
    uint64_t idle_ticks; /* of the call's time */
    const char *subject; /* the call's function's name, or NULL */
    const char *remark;  /* what the rings do not show, or NULL */
    uint32_t tid;        /* of a stuck call's thread, or 0 */
    uint64_t span_key;   /* with SLED_TRIGGER_SPAN */
};

struct snapshot_request {
    struct cause cause;
    uint64_t calls;     /* of that kind in the incident */
    uint64_t shortfall; /* the greatest history_shortfall of any of its calls */
    struct hold hold;   /* a copy of one that is in force */
    const char *path;   /* these two as in struct beside_file */
    struct beside_mark *mark;
    bool announce;
    bool has_other_way; /* so EFBIG needs no message */
    uint64_t size;      /* is set to the snapshot's, even on EFBIG */
};

/* Returns 0, or an error number after a message. Unless `saved_path` is NULL it gets the file's
   absolute path, in PATH_MAX bytes. */
int snapshot_save(struct snapshot_request *request, char *saved_path);

#endif
