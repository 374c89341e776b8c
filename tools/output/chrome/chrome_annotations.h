/* The Chrome events for markers, spans, counters, metadata, pauses and generated code. */
#ifndef SLED_TOOLS_CHROME_ANNOTATIONS_H
#define SLED_TOOLS_CHROME_ANNOTATIONS_H

#include "output/chrome/chrome_writer.h"
#include "replay/annotation.h"

/* Zero all but the first field to begin. */
struct chrome_annotations {
    struct chrome_writer *writer;
    /* Each thread's latest marker waits for its metadata. */
    ARRAY(struct held_marker) markers;
    struct keymap markers_by_tid; /* to an index, plus 1 */
};

void chrome_annotate(struct chrome_annotations *state, const struct annotation *annotation);

/* Writes what still waits, and frees it. */
void chrome_annotations_finish(struct chrome_annotations *state);

#endif
