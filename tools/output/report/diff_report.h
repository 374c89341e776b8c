/* The report of what changed between two sets of traces. */
#ifndef SLED_TOOLS_DIFF_REPORT_H
#define SLED_TOOLS_DIFF_REPORT_H

#include "analysis/diff.h"

void diff_write(const struct diff *diff, enum table_format format, size_t top, FILE *output);

#endif
