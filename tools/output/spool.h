/* Holds the beginnings and ends of calls until they can be written track by track. What does not
   fit in memory waits in a temporary file. */
#ifndef SLED_TOOLS_SPOOL_H
#define SLED_TOOLS_SPOOL_H

#include "output/bounds.h"
#include "output/export_ids.h"
#include "replay/traces.h"

#include <stdio.h>

struct edge {
    uint64_t time;
    uint32_t function; /* past the last one, a stretch's enum off_state */
    uint16_t is_end;
    uint8_t origin; /* enum call_origin */
    uint8_t ending; /* enum call_ending, if it is an end */
};

struct spooled_track {
    const struct trace *trace;
    const char *name;
    uint32_t pid, tid;
    uint64_t start, end;
    uint64_t first_entry; /* of a function's call that counts, or UINT64_MAX */

    uint32_t first, last, waiting; /* its list of edges in memory */
    uint64_t latest_run;           /* where that ends in the file, or 0 */
};

struct spool {
    struct call_sink sink;
    const struct functions *functions;
    ARRAY(struct spooled_track) tracks; /* those that have calls */
    uint64_t calls;
    struct function_bounds *bounds;

    struct export_ids ids;
    struct string_pool names;
    ARRAY(struct linked_edge) edges;
    ARRAY(uint32_t) waiting_tracks;
    FILE *file;
    uint64_t file_size;
};

/* Make this the first member of a writer's state. */
struct edge_sink {
    void (*take)(struct edge_sink *sink, const struct edge *edge);
};

/* Replays the traces, and says which times are only bounds. */
void spool_fill(struct spool *spool, struct traces *traces, bool takes_stretches);
void spool_play(const struct spool *spool, const struct spooled_track *track,
                struct edge_sink *sink);
void spool_free(struct spool *spool);

#endif
