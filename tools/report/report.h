/* The reports. Each replays the traces once. */
#ifndef SLED_TOOLS_REPORT_H
#define SLED_TOOLS_REPORT_H

#include "lib/table.h"
#include "lib/traces.h"

/* As text or JSON. */
void report_info(struct traces *traces, enum table_format format, FILE *output);

/* The `limit` functions with the most total time. Returns how many more there are. */
size_t report_functions(struct traces *traces, enum table_format format, size_t limit,
                        FILE *output);

void report_tree(struct traces *traces, enum table_format format, FILE *output);
void report_calls(struct traces *traces, enum table_format format, FILE *output);
void report_annotations(struct traces *traces, enum table_format format, FILE *output);

#endif
