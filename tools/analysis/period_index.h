/* Periods of time, filed under keys, for finding those that overlap another. A zeroed index is
   empty. */
#ifndef SLED_TOOLS_PERIOD_INDEX_H
#define SLED_TOOLS_PERIOD_INDEX_H

#include "util/keymap.h"
#include "util/xalloc.h"

#include <stdbool.h>
#include <stdint.h>

struct period {
    uint64_t start, end;
};

static inline uint64_t period_length(struct period period)
{
    return period.end > period.start ? period.end - period.start : 0;
}

struct filed_period {
    uint64_t key;
    struct period period;
    uint64_t reach; /* the latest end in its part of the search tree */
    void *item;
};

/* The periods of one key, by start. */
struct period_group {
    struct filed_period *periods;
    size_t count;
};

struct period_index {
    ARRAY(struct filed_period) all;
    ARRAY(struct period_group) groups;
    struct keymap groups_by_key; /* to an index, plus 1 */
};

void period_index_add(struct period_index *index, uint64_t key, struct period period, void *item);

/* Call once, after the last is added and before any search. */
void period_index_finish(struct period_index *index);
void period_index_free(struct period_index *index);

/* An empty group if the key has no periods. */
struct period_group period_index_group(const struct period_index *index, uint64_t key);

typedef void period_visitor(void *context, void *item, struct period overlap);

/* Visits each period that has some time in common with `period`, by start. */
void period_group_visit(struct period_group group, struct period period, period_visitor *visit,
                        void *context);

/* Whether any holds that moment, if only at one of its ends. */
bool period_group_holds(struct period_group group, uint64_t time);

#endif
