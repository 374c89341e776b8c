/* Annotations, into the trace that is being recorded; nothing happens if there is none. Both the
   program's own and those that reach Sled's collector come here. Call from ordinary code or a
   signal handler, with no lock held. A NULL label means that memory ran out, and ends the trace. */
#ifndef SLED_RECORDER_ANNOTATIONS_H
#define SLED_RECORDER_ANNOTATIONS_H

#include "program/label.h"
#include "common/abi/trace.h"

enum {
    ANNOTATION_MAX_BYTES = 2048, /* of one metadata value; the rest is cut */
};

struct metadata {
    struct label *key;
    enum sled_trace_scope scope;
    uint64_t span_key;
    enum sled_value_type type;
    const void *values; /* words, or bytes of text */
    size_t count;
};

void annotate_task_begin(struct label *label);
void annotate_task_end(struct domain *domain);
void annotate_keyed_task(struct label *label, uint64_t key, bool ends);
void annotate_marker(struct label *label, enum sled_trace_scope scope);
void annotate_span_begin(struct label *label, enum sled_span_kind kind, uint64_t key);
void annotate_span_end(struct label *label, enum sled_span_kind kind, uint64_t key);
/* An overlapped task whose end must give its name as well as its key. */
void annotate_named_span_begin(struct label *label, uint64_t key);
void annotate_named_span_end(struct label *label, uint64_t key);
/* `begin` and `end` are clock_ticks(). */
void annotate_span(struct label *label, enum sled_span_kind kind, uint64_t key, uint64_t begin,
                   uint64_t end);
void annotate_metadata(const struct metadata *metadata);

/* With `add`, the value is an integer that is added to the counter's. */
void annotate_counter(struct label *label, enum sled_value_type type, uint64_t value, bool add);

/* These three also hold for later traces, and for sleds in every mode. */
void annotate_thread_name(const char *name, size_t length);
void annotate_ignore_thread(void);
void annotate_pause(bool paused);

/* States in the trace, and on standard error, that something was not recorded. */
void annotate_warning(const char *line);

#endif
