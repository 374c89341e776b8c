/* Makes requests of the calls that share a followed value, and of those that share a coroutine. */
#ifndef SLED_TOOLS_REQUEST_CHAINS_H
#define SLED_TOOLS_REQUEST_CHAINS_H

#include "analysis/request_draft.h"

/* The rule must have been chosen, and the spans joined. */
void request_chains_join(struct request_draft *draft);

#endif
