/* The report of the slowest calls. */
#ifndef SLED_TOOLS_SLOWEST_REPORT_H
#define SLED_TOOLS_SLOWEST_REPORT_H

#include "analysis/slowest.h"
#include "util/table.h"

struct slowest_layout {
    enum table_format format; /* text or JSON */
    size_t most_parts;        /* of each call */
    bool has_full_names;
};

/* There must be a call. */
void slowest_write(const struct slowest *slowest, struct functions *functions,
                   struct slowest_layout layout, FILE *output);

#endif
