/* Finds the requests of some traces: spans, calls that share a followed value, and coroutines.
   request_explain.h then says where the time of a few of them went. */
#ifndef SLED_TOOLS_REQUESTS_H
#define SLED_TOOLS_REQUESTS_H

#include "analysis/request_model.h"
#include "analysis/value_test.h"

struct request_query {
    /* Each has an item for each function, or is NULL: for all requests, and to work it out. */
    const bool *chosen, *openers;
    struct value_tests *tests; /* that some piece must pass, or NULL */
    /* It picks and clips whole requests, by time and thread. Cutting the calls down instead would
       make what is left out look like queueing. */
    struct filter filter;
    bool again;       /* the traces have been replayed already */
    bool keeps_twins; /* a request that several snapshots hold is listed for each */
};

/* Whether it is worth a replay to look for any. */
bool requests_may_be_in(const struct traces *traces);

/* Leaves them slowest first. Memory grows with the number of pieces. */
void requests_find(struct requests *requests, struct traces *traces,
                   const struct request_query *query);
void requests_free(struct requests *requests);

#endif
