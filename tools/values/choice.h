/* The values of one function, gathered from all the items that name it, within the limits. */
#ifndef SLED_TOOLS_VALUES_CHOICE_H
#define SLED_TOOLS_VALUES_CHOICE_H

#include "values/recipe.h"

/* A zeroed one is empty. */
struct value_choice {
    size_t count;
    struct draft drafts[SLED_MOST_VALUES];
    bool is_named[SLED_MOST_VALUES]; /* by an expression, and not just as one of every value */
};

/* Returns false if a limit leaves a value out. A named value displaces one that is not. */
bool value_choice_add(struct value_choice *choice, const struct draft *draft,
                      enum sled_value_use use, bool is_named);
void value_choice_free(struct value_choice *choice);

#endif
