/* The packets of a Perfetto trace: tracks, events and their arguments. */
#ifndef SLED_TOOLS_PERFETTO_WRITER_H
#define SLED_TOOLS_PERFETTO_WRITER_H

#include "output/export_ids.h"
#include "output/export_names.h"
#include "output/protobuf.h"
#include "util/typed_value.h"

enum perfetto_type {
    PERFETTO_BEGIN = 1,
    PERFETTO_END,
    PERFETTO_INSTANT,
    PERFETTO_COUNTER,
};

struct perfetto_writer {
    FILE *output;
    struct export_names names;
    uint8_t *interned; /* by function */
    struct export_ids ids;
    uint64_t events;

    const struct trace *trace;
    uint32_t pid;
    struct keymap counters; /* the pairs of a pid and a function that have tracks */
    bool has_global_track;

    struct protobuf message;
    size_t packet, event; /* where those that are open start */
};

void perfetto_start(struct perfetto_writer *writer, struct functions *functions, FILE *output);
void perfetto_finish(struct perfetto_writer *writer);

/* Each describes a track if need be, and returns its uuid. A NULL track is the whole process. The
   last two belong to the process that was named last. */
uint64_t perfetto_track(struct perfetto_writer *writer, const struct trace *trace,
                        struct track *track);
uint64_t perfetto_global_track(struct perfetto_writer *writer);
uint64_t perfetto_counter_track(struct perfetto_writer *writer, uint32_t function);
uint64_t perfetto_span_track(struct perfetto_writer *writer, uint64_t span, const char *name);

/* An event is opened in one of three ways, given its arguments or value, and closed. */
void perfetto_open(struct perfetto_writer *writer, uint64_t uuid, enum perfetto_type type,
                   uint64_t ns);
void perfetto_open_function(struct perfetto_writer *writer, uint64_t uuid, enum perfetto_type type,
                            uint64_t ns, uint32_t function);
void perfetto_open_named(struct perfetto_writer *writer, uint64_t uuid, enum perfetto_type type,
                         uint64_t ns, const char *category, const char *name);
void perfetto_add_value(struct perfetto_writer *writer, const char *key, const struct value *value);
void perfetto_add_text(struct perfetto_writer *writer, const char *key, const char *text);
void perfetto_add_number(struct perfetto_writer *writer, const char *key, uint64_t number);
void perfetto_set_counter(struct perfetto_writer *writer, const struct value *value);
void perfetto_close(struct perfetto_writer *writer);

#endif
