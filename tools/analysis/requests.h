/* Finds the requests of some traces: spans, calls that share a followed value, and coroutines.
   request_explain.h then says where the time of a few of them went. */
#ifndef SLED_TOOLS_REQUESTS_H
#define SLED_TOOLS_REQUESTS_H

#include "analysis/request_model.h"
#include "analysis/request_query.h"

/* Whether it is worth a replay to look for any. */
bool requests_may_be_in(const struct traces *traces);

/* Leaves them slowest first. Memory grows with the number of pieces, up to the query's limit. */
void requests_find(struct requests *requests, struct traces *traces,
                   const struct request_query *query);
void requests_free(struct requests *requests);

#endif
