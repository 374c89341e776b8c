/* The report of the time lost at each lock. */
#ifndef SLED_TOOLS_LOCKS_REPORT_H
#define SLED_TOOLS_LOCKS_REPORT_H

#include "output/report/report.h"

/* A usage error if there is no such column to sort by; for before the traces are read. */
void report_locks_check_order(const struct report_request *request);

/* Takes the request's format, sort, top and terminal width. Ends the tool with a message if a
   trace was recorded without waits. */
void report_locks(struct traces *traces, const struct report_request *request, FILE *output);

#endif
