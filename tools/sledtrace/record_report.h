/* What `sledtrace record` says at its end. */
#ifndef SLED_TOOLS_RECORD_REPORT_H
#define SLED_TOOLS_RECORD_REPORT_H

#include "replay/traces.h"

#define RECORD_LISTED_TRACES 10

/* Lists the longest functions, and then the traces, on standard error. */
void record_report(struct traces *traces);

#endif
