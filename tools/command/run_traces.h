/* Finds the traces that one run leaves at an `output` path. */
#ifndef SLED_TOOLS_RUN_TRACES_H
#define SLED_TOOLS_RUN_TRACES_H

#include "lib/keymap.h"
#include "lib/memory.h"

struct run_traces {
    char *pattern;
    struct keymap seen;
    ARRAY(char *) paths;
};

/* Call the first before the run, and the second after it to fill `paths`. */
void run_traces_start(struct run_traces *run, const char *output);
void run_traces_collect(struct run_traces *run);
void run_traces_free(struct run_traces *run);

#endif
