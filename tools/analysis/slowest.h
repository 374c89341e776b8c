/* The slowest calls of some functions, and where each differs from a typical one. */
#ifndef SLED_TOOLS_SLOWEST_H
#define SLED_TOOLS_SLOWEST_H

#include "replay/traces.h"
#include "util/table.h"

/* The time that one call spent at the end of one call path, callees apart. */
struct slow_part {
    uint32_t path;
    uint32_t marks;
    uint64_t calls, self;
    struct self_doubt doubt;
    uint64_t typical_calls, typical_self; /* medians over the whole calls */
};

/* Paths refer to each other by index, and 0 means "none". A chosen function starts each. */
struct slow_path {
    uint32_t function;
    uint32_t parent;
};

struct slow_call {
    struct call call; /* its total is that of all its pieces */
    const struct trace *trace;
    const struct trace_thread *thread;
    uint32_t marks;
    bool is_whole;   /* the trace has its start, and shows that it ended */
    bool is_alone;   /* there is no other whole call to compare it with, so nothing is typical */
    uint64_t peers;  /* the whole calls of its function, itself included */
    uint64_t median; /* of their totals */
    uint32_t peer_marks;           /* all of theirs */
    ARRAY(struct slow_part) parts; /* those above the typical, the biggest excess first */
};

struct slowest {
    ARRAY(struct slow_call) calls; /* those of unknown length, and then the slowest first */
    ARRAY(struct slow_path) paths;
};

/* Replays the traces. `chosen` has an item for each function. A chosen call inside another is a
   part of that one. */
void slowest_find(struct slowest *slowest, struct traces *traces, const bool *chosen, size_t most);
void slowest_free(struct slowest *slowest);

/* As text or JSON, with at most `most_parts` of each call. There must be a call. */
void slowest_write(const struct slowest *slowest, struct functions *functions,
                   enum table_format format, size_t most_parts, FILE *output);

#endif
