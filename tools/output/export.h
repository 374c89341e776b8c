/* The exports, for other tools to read. */
#ifndef SLED_TOOLS_EXPORT_H
#define SLED_TOOLS_EXPORT_H

#include "output/weights.h"
#include "replay/traces.h"

#include <stdio.h>

struct export_options {
    enum export_weight weight;
    FILE *map;  /* where the map of an XRay log goes, or NULL */
    size_t top; /* how many functions a graph has, or 0 for the usual number */
};

void export_chrome(struct traces *traces, const struct export_options *options, FILE *output);
void export_perfetto(struct traces *traces, const struct export_options *options, FILE *output);
void export_speedscope(struct traces *traces, const struct export_options *options, FILE *output);
void export_xray(struct traces *traces, const struct export_options *options, FILE *output);
void export_folded(struct traces *traces, const struct export_options *options, FILE *output);
void export_html(struct traces *traces, const struct export_options *options, FILE *output);
void export_callgrind(struct traces *traces, const struct export_options *options, FILE *output);
void export_dot(struct traces *traces, const struct export_options *options, FILE *output);
void export_pprof(struct traces *traces, const struct export_options *options, FILE *output);

#endif
