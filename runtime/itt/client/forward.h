/* The program's annotations, as the calls that Intel's client would make for them. Call only once
   the collector is connected. */
#ifndef SLED_ITT_CLIENT_FORWARD_H
#define SLED_ITT_CLIENT_FORWARD_H

#include "program/label.h"
#include "itt/protocol.h"

enum annotation_kind {
    ANNOTATION_DOMAIN, /* these three only make the collector's handle */
    ANNOTATION_STRING,
    ANNOTATION_COUNTER,
    ANNOTATION_TASK_BEGIN,
    ANNOTATION_TASK_END,
    ANNOTATION_SPAN_BEGIN, /* for these two, `value` points to the key */
    ANNOTATION_SPAN_END,
    ANNOTATION_MARKER,
    ANNOTATION_METADATA,
    ANNOTATION_TEXT_METADATA,
    ANNOTATION_EVENT_START,
    ANNOTATION_EVENT_END,
    ANNOTATION_FRAME_BEGIN,
    ANNOTATION_FRAME_END,
    ANNOTATION_COUNTER_SET,
    ANNOTATION_COUNTER_ADD,
    ANNOTATION_THREAD_NAME,
    ANNOTATION_THREAD_IGNORE,
    ANNOTATION_PAUSE,
    ANNOTATION_RESUME,
};

/* Each kind uses some of these. */
struct annotation {
    enum annotation_kind kind;
    struct domain *domain;
    struct name *name;
    struct label *label;
    enum itt_scope scope;
    enum itt_value_type type;
    const void *value;
    struct name *owner; /* of metadata: the name of its span, or NULL to go by `scope` */
    uint64_t owner_key;
};

/* How many bytes `value` points to. */
size_t annotation_value_size(const struct annotation *annotation);

void itt_forward(const struct annotation *annotation);

#endif
