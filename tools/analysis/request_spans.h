/* Makes a request of each span. */
#ifndef SLED_TOOLS_REQUEST_SPANS_H
#define SLED_TOOLS_REQUEST_SPANS_H

#include "analysis/request_draft.h"

/* Sets `is_in_span` in the followed calls that it takes. */
void request_spans_join(struct request_draft *draft);

#endif
