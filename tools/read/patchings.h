/* When a trace's functions were unpatched and patched again, by the program or by the budget. */
#ifndef SLED_TOOLS_PATCHINGS_H
#define SLED_TOOLS_PATCHINGS_H

#include "read/model.h"

/* Call once, after the scan: sorts them, marks the functions as partial, and adds notices. */
void patchings_finish(struct trace *trace, struct functions *functions);

/* The first unpatching of function `id` that was in force at some time from `start_ns` to `end_ns`
   of CLOCK_MONOTONIC, or NULL. */
const struct sled_trace_patching *patchings_find(const struct trace *trace, uint32_t id,
                                                 uint64_t start_ns, uint64_t end_ns);

/* A stretch of CLOCK_MONOTONIC in which the budget had dropped some function. */
struct drop_span {
    uint64_t start, end;
};

typedef ARRAY(struct drop_span) drop_spans;

/* Replaces what `spans` holds. They are in order, and apart. */
void patchings_list_drops(const struct trace *trace, drop_spans *spans);
bool drop_spans_meet(const drop_spans *spans, uint64_t start, uint64_t end);

#endif
