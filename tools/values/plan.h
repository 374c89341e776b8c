/* Turns the items of values= and follow= into a module's value plan. */
#ifndef SLED_TOOLS_VALUES_PLAN_H
#define SLED_TOOLS_VALUES_PLAN_H

#include "common/abi/values.h"

/* The options' texts, or NULL. */
struct value_wishes {
    const char *values;
    const char *follow;
};

/* What came of one item in one module. */
struct item_verdict {
    bool has_matched; /* its glob names a function */
    bool is_found;    /* and one of those has the value, if only as removed */
    char *message; /* a whole line: why it is not found, with the remedy; or a warning; or NULL */
};

struct value_planning {
    struct sled_value_plan *plan;  /* NULL if no item is found */
    struct item_verdict *verdicts; /* for each item of `values`, then of `follow` */
    size_t verdict_count;
    char *failure; /* why the file could not be read at all, or NULL */
};

/* `file` is opened. `module_path` is the process's name for it, which globs may match. */
struct value_planning value_plan_make(const char *file, const char *module_path,
                                      const struct value_wishes *wishes);
void value_planning_free(struct value_planning *planning);

#endif
