/* Looks for overlapped tasks without a replay, which costs many times more. */
#ifndef SLED_TOOLS_SPAN_SEARCH_H
#define SLED_TOOLS_SPAN_SEARCH_H

#include "read/model.h"

/* False only if it is sure to have none. */
bool trace_may_have_overlapped(struct trace *trace);

#endif
