/* Finds the traces that one run leaves at an `output` path. */
#ifndef SLED_TOOLS_RUN_TRACES_H
#define SLED_TOOLS_RUN_TRACES_H

#include "sledtrace/lock_watch.h"
#include "util/keymap.h"
#include "util/xalloc.h"

struct run_traces {
    char *pattern;
    struct keymap seen;
    struct keymap watched; /* or passed over, as older than the run */
    struct lifetimes lifetimes;
    uint64_t next_search_ns;
    ARRAY(char *) paths;
};

/* Call these before the run, during it, and after it to fill `paths`. If a signal ended the
   command, `killed` is its process and `end_ns` the time; otherwise `killed` is 0. */
void run_traces_start(struct run_traces *run, const char *output);
void run_traces_glance(struct run_traces *run);
void run_traces_collect(struct run_traces *run, pid_t killed, uint64_t end_ns);
void run_traces_free(struct run_traces *run);

/* A glob for the paths that an output= can give. Free it. */
char *run_traces_pattern(const char *output);

#endif
