/* Where in the source each function begins, from the DWARF of the very build that was traced. */
#ifndef SLED_TOOLS_SOURCE_LINES_H
#define SLED_TOOLS_SOURCE_LINES_H

#include "read/functions.h"

/* What the progress line calls a run of lookups. */
#define SOURCE_LINES_STEP "finding source lines"

struct source_line {
    const char *file; /* "" if it is not known */
    uint32_t line;    /* 0 likewise */
};

struct source_lines *source_lines_open(const struct functions *functions);

/* Warns once of each module that has no lines, saying why. The file lasts until closing. */
struct source_line source_lines_find(struct source_lines *lines, uint32_t index);
void source_lines_close(struct source_lines *lines);

#endif
