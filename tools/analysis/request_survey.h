/* Finds the requests, and all that is told of the slowest. */
#ifndef SLED_TOOLS_REQUEST_SURVEY_H
#define SLED_TOOLS_REQUEST_SURVEY_H

#include "analysis/request_explain.h"
#include "analysis/request_query.h"

/* The query's filter is taken from the traces. The caller frees both of the results. */
void requests_survey(struct requests *requests, struct request_stories *stories,
                     struct traces *traces, struct request_query query, size_t most,
                     size_t most_pieces);

#endif
