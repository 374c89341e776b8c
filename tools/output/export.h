/* The exports, for other tools to read. */
#ifndef SLED_TOOLS_EXPORT_H
#define SLED_TOOLS_EXPORT_H

#include "replay/traces.h"

#include <stdio.h>

enum export_weight {
    WEIGHT_TIME,
    WEIGHT_CALLS,
    WEIGHT_RUNNING, /* from here on, they need waits */
    WEIGHT_WAITING,
    WEIGHT_PREEMPTED,
    WEIGHT_OFF_CPU,
    WEIGHTS,
};

struct export_options {
    enum export_weight weight;
    FILE *map; /* where the map of an XRay log goes, or NULL */
};

void export_chrome(struct traces *traces, const struct export_options *options, FILE *output);
void export_perfetto(struct traces *traces, const struct export_options *options, FILE *output);
void export_speedscope(struct traces *traces, const struct export_options *options, FILE *output);
void export_xray(struct traces *traces, const struct export_options *options, FILE *output);
void export_folded(struct traces *traces, const struct export_options *options, FILE *output);
void export_html(struct traces *traces, const struct export_options *options, FILE *output);

#endif
