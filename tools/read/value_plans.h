/* The plans of a trace, which say what the words of its VALUES and RESULTS events mean. */
#ifndef SLED_TOOLS_VALUE_PLANS_H
#define SLED_TOOLS_VALUE_PLANS_H

#include "common/abi/values.h"
#include "util/keymap.h"
#include "util/xalloc.h"

/* What a trace records of one function's calls. */
struct valued_function {
    const struct sled_value_plan *plan;
    const struct sled_value_recipe *recipes;
    uint32_t count;
    uint32_t function; /* an index in struct functions */
};

struct module_plan {
    uint32_t first_id;
    struct sled_value_plan *plan;
};

/* A zeroed one has none. */
struct value_plans {
    ARRAY(struct module_plan) modules;
    ARRAY(struct valued_function) functions;
    struct keymap by_module, by_id, by_function; /* each to an index, plus 1 */
};

void value_plans_free(struct value_plans *plans);

/* Whether any value is read through a pointer, which costs a system call. */
bool value_plans_follow_pointers(const struct value_plans *plans);

/* Whether any value is one of follow=. */
bool value_plans_name_requests(const struct value_plans *plans);

/* These two return NULL if nothing is recorded of it. */
const struct valued_function *value_plans_of_id(const struct value_plans *plans, uint32_t id);
const struct valued_function *value_plans_of_function(const struct value_plans *plans,
                                                      uint32_t function);

#endif
