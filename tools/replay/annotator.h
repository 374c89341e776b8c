/* Plays the annotations of one trace, for all of its threads. */
#ifndef SLED_TOOLS_ANNOTATOR_H
#define SLED_TOOLS_ANNOTATOR_H

#include "replay/call_stack.h"
#include "replay/crossings.h"
#include "replay/spans.h"

/* Zero all but the first three fields to begin. */
struct annotator {
    struct trace *trace;
    struct call_sink *sink;
    uint64_t origin_ns;

    struct spans spans;
    struct crossings crossings;
    uint64_t span_count;
    size_t jit_told;
    bool is_paused, has_muted;
    bool has_forgotten_starts, missed_starts;
    uint64_t paused_at;
    ARRAY(char) text;
};

/* One event of a thread. */
struct annotated {
    uint64_t event;
    const uint64_t *payload; /* all there */
    uint64_t now;
    struct call_stack *stack;
    struct track *own_track;
    uint32_t *latest_marker;
};

enum annotator_result {
    ANNOTATOR_PLAYED,
    ANNOTATOR_UNDESCRIBED, /* the trace lacks its label */
    ANNOTATOR_MALFORMED,
};

/* Whether the earlier events of other threads must be played before this one. */
bool annotator_needs_order(const struct annotator *annotator, uint64_t event);

enum annotator_result annotator_play(struct annotator *annotator, const struct annotated *at);

/* Ends what is still open, adds to the trace's notices, and frees the annotator's memory. */
void annotator_finish(struct annotator *annotator, uint64_t end);

#endif
