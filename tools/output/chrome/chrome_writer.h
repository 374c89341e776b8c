/* What the calls and the annotations of a Chrome export share: ids, and the start of an event. */
#ifndef SLED_TOOLS_CHROME_WRITER_H
#define SLED_TOOLS_CHROME_WRITER_H

#include "output/export_ids.h"
#include "output/export_names.h"
#include "util/json.h"

struct chrome_writer {
    struct json json;
    struct export_names names;

    const struct trace *trace;
    uint32_t pid;
    struct export_ids ids;
};

struct chrome_place {
    uint32_t pid, tid;
    uint32_t picoseconds; /* added to an event's time, to put it after others of that nanosecond */
};

/* Names the process and the track, the first time. A NULL track is the process as a whole. */
struct chrome_place chrome_place(struct chrome_writer *writer, const struct trace *trace,
                                 struct track *track);

/* Leaves the event's object open. The name is escaped and quoted already. */
void chrome_begin(struct chrome_writer *writer, struct chrome_place place, char phase, uint64_t ns,
                  const char *quoted_name);

/* The same with the name of a function, and for an annotation its domain as the category. */
void chrome_begin_named(struct chrome_writer *writer, struct chrome_place place, char phase,
                        uint64_t ns, uint32_t function);

#endif
