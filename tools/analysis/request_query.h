/* Which requests are wanted. */
#ifndef SLED_TOOLS_REQUEST_QUERY_H
#define SLED_TOOLS_REQUEST_QUERY_H

#include "analysis/value_test.h"
#include "replay/filter.h"

#define REQUEST_DEFAULT_GIB 2

struct request_query {
    /* Each has an item for each function, or is NULL: for all requests, and to work it out. */
    const bool *chosen, *openers;
    struct value_tests *tests; /* that some piece must pass, or NULL */
    /* It picks and clips whole requests, by time and thread. Cutting the calls down instead would
       make what is left out look like queueing. */
    struct filter filter;
    bool again;          /* the traces have been replayed already */
    bool keeps_twins;    /* a request that several snapshots hold is listed for each */
    uint64_t most_bytes; /* of memory, roughly; 0 for REQUEST_DEFAULT_GIB */
    bool may_give_up;    /* past that, it sets are_too_many instead of ending the tool */
};

#endif
