/* What a program marked by hand, as a consumer of calls is told of it. */
#ifndef SLED_TOOLS_ANNOTATION_H
#define SLED_TOOLS_ANNOTATION_H

#include "replay/calls.h"
#include "util/typed_value.h"

enum annotation_kind {
    ANNOTATION_BEGIN, /* of a task or a span; its function's kind says which */
    ANNOTATION_END,
    ANNOTATION_SPAN, /* a whole one, told afterwards */
    /* A span is still open at the end, or is an event that many later starts have buried. */
    ANNOTATION_NO_END,
    ANNOTATION_MARKER,
    ANNOTATION_COUNTER,
    ANNOTATION_METADATA,
    ANNOTATION_PAUSE,
    ANNOTATION_RESUME,
    ANNOTATION_NO_RESUME, /* the trace ends in a pause */
    ANNOTATION_IGNORE,    /* the thread is left out from here */
    ANNOTATION_JIT,
    /* An overlapped task ends, but the trace lacks its beginning. Only with `lists_stray_ends`. */
    ANNOTATION_NO_BEGIN,
};

struct annotation {
    enum annotation_kind kind;
    uint64_t time;
    const struct trace *trace;
    struct track *track;   /* NULL for what is of no thread */
    struct track *running; /* the stack that its thread ran on; NULL where no event is */
    uint32_t function;     /* its name and domain, or FUNCTION_UNKNOWN */
    enum sled_trace_scope scope;
    uint32_t owner; /* the task, marker or span that its scope means, or FUNCTION_UNKNOWN */
    struct value value;
    const struct jit_change *jit;

    /* For what ends a span or a pause. */
    uint64_t start, end;
    struct track *first_track;
    uint64_t span; /* from 1 in each trace; also for a span's beginning and metadata */
    uint64_t key;  /* of a span */
};

/* "" for none. */
static inline const char *annotation_scope_name(enum sled_trace_scope scope)
{
    static const char *const names[] = {"",     "global", "process",   "thread",
                                        "task", "marker", "overlapped"};

    return names[scope];
}

#endif
