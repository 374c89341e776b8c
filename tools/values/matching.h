/* Which items name a function. Globs match as they do in the runtime. */
#ifndef SLED_TOOLS_VALUES_MATCHING_H
#define SLED_TOOLS_VALUES_MATCHING_H

#include "common/text/glob_set.h"
#include "values/item.h"
#include "values/module.h"

/* Zero it, add lists, and then match. */
struct item_set {
    ARRAY(struct value_item) items;
    struct sled_glob_set *globs;
    bool *matches; /* for each item, of the latest function */
    bool has_any;
};

/* `list` may be NULL, and must outlive the set. */
void item_set_add(struct item_set *set, const char *list, enum sled_value_use use);

/* Fills in `matches`. Returns whether any item does. */
bool item_set_match(struct item_set *set, const struct value_module *module,
                    const struct sled_function *function);
void item_set_free(struct item_set *set);

/* A phrase for an item whose glob matches nothing, for the caller to free. A guess at what was
   meant reads every name. */
char *item_explain_unmatched(const struct value_item *item, const struct value_module *module,
                             bool guesses);

#endif
