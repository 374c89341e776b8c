/* Gives each process and track of an export an id and a name of its own. */
#ifndef SLED_TOOLS_EXPORT_IDS_H
#define SLED_TOOLS_EXPORT_IDS_H

#include "replay/calls.h"

#define TRACK_NAME_SIZE 24

/* All zeros to begin. Fibers have no id, and exec and the kernel reuse ids, so those get spares. */
struct export_ids {
    struct keymap pids, tids; /* those in use */
    uint32_t spares;
};

/* Call each once for a trace or a track. */
uint32_t export_claim_pid(struct export_ids *ids, const struct trace *trace);
uint32_t export_claim_tid(struct export_ids *ids, const struct track *track);
void export_ids_free(struct export_ids *ids);

/* The thread's name, or "fiber 7" in `buffer`. */
const char *export_track_name(char buffer[TRACK_NAME_SIZE], const struct track *track);

#endif
