/* The report of the slowest calls. */
#ifndef SLED_TOOLS_SLOWEST_REPORT_H
#define SLED_TOOLS_SLOWEST_REPORT_H

#include "analysis/slowest.h"
#include "util/table.h"

/* As text or JSON, with at most `most_parts` of each call. There must be a call. */
void slowest_write(const struct slowest *slowest, struct functions *functions,
                   enum table_format format, size_t most_parts, FILE *output);

#endif
