/* A basic log of Clang's XRay: where each thread's records lie, and a cursor over them. */
#ifndef SLED_TOOLS_XRAY_LOG_H
#define SLED_TOOLS_XRAY_LOG_H

#include "map/xray/xray_records.h"
#include "read/model.h"

/* A stretch of the file. */
struct xray_run {
    uint64_t start, end;
    uint32_t thread; /* an index in the trace's threads */
};

struct xray_log {
    ARRAY(struct xray_run) runs; /* in the order in which to play them */
    struct keymap threads;       /* from xray_thread_key to an index, plus 1 */
    struct keymap checked;       /* the pairs of an id and a kind of sled that the map has */
    bool has_pids;
};

/* Zero all but the first three fields to begin. */
struct xray_cursor {
    const struct trace *trace;
    uint64_t offset, end; /* of what is still to be read */
    size_t count;
    struct xray_record records[1024];
};

/* Returns false, having done nothing, unless the trace's open file is an XRay log. Ends the tool
   with a message if it is one that cannot be read. */
bool xray_log_open(struct trace *trace, struct functions *functions);
void xray_log_close(struct trace *trace);

/* Fills `records`. Returns false at the end. */
bool xray_cursor_advance(struct xray_cursor *cursor);

static inline bool xray_record_is_sound(const struct xray_record *record)
{
    return record->id != 0 &&
           (record->type == XRAY_ARGUMENT_RECORD ||
            (record->type == XRAY_CALL_RECORD && record->kind < XRAY_CALL_KINDS));
}

/* The pid, then the tid. */
static inline uint64_t xray_thread_key(const struct xray_log *log, const struct xray_record *record)
{
    const bool is_call = record->type == XRAY_CALL_RECORD;
    const uint32_t pid = is_call ? record->call.pid : record->argument.pid;

    return keymap_pair(log->has_pids ? pid : 0, is_call ? record->call.tid : record->argument.tid);
}

#endif
