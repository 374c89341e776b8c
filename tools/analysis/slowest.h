/* Finds the slowest calls of some functions. */
#ifndef SLED_TOOLS_SLOWEST_H
#define SLED_TOOLS_SLOWEST_H

#include "analysis/slow_calls.h"
#include "analysis/value_test.h"

/* For one that is filled in by other means. */
void slowest_init(struct slowest *slowest);

/* Replays the traces. `chosen` has an item for each function. A chosen call inside another is a
   part of that one. Only calls that pass `tests` are ranked, or count as typical. */
void slowest_find(struct slowest *slowest, struct traces *traces, const bool *chosen,
                  struct value_tests *tests, size_t most);
/* The same after another replay, and with no tests. It states nothing. */
void slowest_find_again(struct slowest *slowest, struct traces *traces, const bool *chosen,
                        size_t most);
void slowest_free(struct slowest *slowest);

#endif
