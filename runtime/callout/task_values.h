/* A call's values, as ITT metadata of its task. */
#ifndef SLED_CALLOUT_TASK_VALUES_H
#define SLED_CALLOUT_TASK_VALUES_H

#include "itt/protocol.h"
#include "values/read.h"

struct deferred_values;

/* Each hit that a callout is still handling is the first part of one of these. */
struct live_hit {
    struct hit hit;
    const uint64_t *vectors; /* as at the sled; NULL if the session had no values then */
};

struct read_values {
    const struct valued_function *function;
    enum call_end end;
    const uint64_t *words; /* as values_read gives them; NULL if they could not be read in time */
    uint16_t count;
};

/* Of a live hit, into `words`; or those that have waited, if there are any. */
struct read_values task_values_read(const struct valued_function *function, enum call_end end,
                                    const struct hit *hit, uint64_t *words);
struct read_values task_values_recall(const struct valued_function *function, enum call_end end,
                                      const struct deferred_values *deferred);

/* This calls outside code, so hold the guard. */
void task_values_send(const struct itt_domain *domain, const struct read_values *values);

/* Whether the hit is an entry or an exit of a function that has values. */
static inline bool task_values_are_at(const struct hit *hit)
{
    return (hit_kind(hit) == SLED_EVENT_ENTRY || hit_kind(hit) == SLED_EVENT_EXIT) &&
           valued_function(hit_function(hit));
}

/* With signals blocked. The first reads those of such a live hit, which must wait; NULL if there
   is no memory. */
struct deferred_values *task_values_defer(const struct hit *hit);
void task_values_free(struct deferred_values *values);

#endif
