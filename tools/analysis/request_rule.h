/* Values are used again, so something must say where a new request begins. This chooses that. */
#ifndef SLED_TOOLS_REQUEST_RULE_H
#define SLED_TOOLS_REQUEST_RULE_H

#include "analysis/request_clues.h"

/* Sets the rule and the openers of `requests`. `given` is the user's choice of those, with an item
   for each function, or NULL. */
void request_rule_choose(struct requests *requests, const struct request_clues *clues,
                         struct traces *traces, const bool *given);

#endif
