/* The reports. Each replays the traces. */
#ifndef SLED_TOOLS_REPORT_H
#define SLED_TOOLS_REPORT_H

#include "analysis/value_choice.h"
#include "replay/traces.h"
#include "util/table.h"

/* As text or JSON. */
void report_info(struct traces *traces, enum table_format format, FILE *output);

enum report_by {
    REPORT_BY_FUNCTION = 1,
    REPORT_BY_THREAD = 2,
    REPORT_BY_MODULE = 4,
    REPORT_BY_LOCK = 8,   /* alone, and for locks_report.h */
    REPORT_BY_VALUE = 16, /* with REPORT_BY_FUNCTION */
};

/* A zeroed one asks for every function, as text, by total time. */
struct report_request {
    enum table_format format;
    unsigned by; /* enum report_by */
    const char *sort;
    size_t top;
    const char *callers, *callees; /* globs; these and `lines` need rows by function */
    bool lines;
    size_t terminal_width;
    struct value_choice value; /* with REPORT_BY_VALUE */
};

/* Returns how many rows `top` left out. */
size_t report_functions(struct traces *traces, const struct report_request *request, FILE *output);

/* A usage error if there is no such column to sort by; for before the traces are read. */
void report_check_order(const struct report_request *request);

void report_tree(struct traces *traces, enum table_format format, FILE *output);
void report_calls(struct traces *traces, enum table_format format, FILE *output);
void report_annotations(struct traces *traces, enum table_format format, FILE *output);

#endif
