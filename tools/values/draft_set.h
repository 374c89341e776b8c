/* The values of one function, gathered from all the items that name it, within the limits. */
#ifndef SLED_TOOLS_VALUES_DRAFT_SET_H
#define SLED_TOOLS_VALUES_DRAFT_SET_H

#include "values/recipe.h"

/* A zeroed one is empty. */
struct draft_set {
    size_t count;
    struct draft drafts[SLED_MOST_VALUES];
    bool is_named[SLED_MOST_VALUES]; /* by an expression, and not just as one of every value */
};

/* Returns false if a limit leaves a value out. A named value displaces one that is not. */
bool draft_set_add(struct draft_set *set, const struct draft *draft, enum sled_value_use use,
                   bool is_named);
void draft_set_free(struct draft_set *set);

#endif
