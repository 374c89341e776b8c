/* Notices events and tasks that were begun on one thread and ended on another, which neither can
   be. It only counts, so threads need not take turns for it. */
#ifndef SLED_TOOLS_CROSSINGS_H
#define SLED_TOOLS_CROSSINGS_H

#include "replay/calls.h"

/* With the index of a domain, it stands for that domain's tasks. */
#define CROSSING_TASKS (1U << 31)

/* A zeroed one is empty. */
struct crossings {
    ARRAY(struct balance) balances;
    struct keymap by_place; /* from a track and a subject to an index, plus 1 */
    size_t latest;          /* likewise */
};

/* `subject` is an event's function, or as CROSSING_TASKS says. */
void crossings_note(struct crossings *crossings, const struct track *track, uint32_t subject,
                    bool begins, uint64_t now);

/* Adds to the trace's notices, and frees the memory. */
void crossings_finish(struct crossings *crossings, struct trace *trace);

#endif
