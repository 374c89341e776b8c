/* The text of top's table, the same on a terminal and off it. */
#ifndef SLED_TOOLS_TOP_TABLE_H
#define SLED_TOOLS_TOP_TABLE_H

#include "sledtrace/top_figures.h"

#include <sys/types.h>

enum top_order {
    TOP_BY_SELF,
    TOP_BY_TOTAL,
    TOP_BY_CALLS,
    TOP_BY_P50,
    TOP_BY_P99,
    TOP_ORDERS,
};

extern const char *const top_order_names[TOP_ORDERS];

/* What the user has asked to see. */
struct top_view {
    enum top_order order;
    char filter[128]; /* a part of a name, with * and ? */
    bool shows_callers;
    uint32_t callee; /* whose callers */
};

struct top_line {
    uint32_t function; /* the one that it names, or READING_NO_CALLER */
    const struct top_row *row;
    uint64_t p50, p99; /* 0 if unknown */
    bool is_unknown;
    double rank;
};

struct top_table {
    const struct top_figures *figures;
    const struct top_view *view;
    struct functions *functions;
    ARRAY(struct top_line) lines; /* in order; the caller frees the items */
};

struct top_table top_table_make(const struct top_figures *figures, const struct top_view *view,
                                struct functions *functions);

/* Each writes lines that are safe for a terminal. The summary's second line may be empty. A `width`
   of 0 leaves names whole. */
void top_table_write_summary(const struct top_table *table, pid_t pid, FILE *output);
void top_table_write_lack(const struct top_table *table, FILE *output);
void top_table_write_heading(const struct top_table *table, FILE *output);
void top_table_write_lines(const struct top_table *table, size_t first, size_t count, size_t width,
                           FILE *output);

#endif
