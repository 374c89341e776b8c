/* Looks up and frees the plans of a trace. */
#include "read/value_plans.h"

#include <stdlib.h>

void value_plans_free(struct value_plans *plans)
{
    for (size_t i = 0; i < plans->modules.count; i++)
        free(plans->modules.items[i].plan);
    free(plans->modules.items);
    free(plans->functions.items);
    keymap_free(&plans->by_module);
    keymap_free(&plans->by_id);
    keymap_free(&plans->by_function);
}

const struct valued_function *value_plans_of_id(const struct value_plans *plans, uint32_t id)
{
    const uint32_t found = keymap_get(&plans->by_id, id);

    return found ? &plans->functions.items[found - 1] : NULL;
}

const struct valued_function *value_plans_of_function(const struct value_plans *plans,
                                                      uint32_t function)
{
    const uint32_t found = keymap_get(&plans->by_function, function);

    return found ? &plans->functions.items[found - 1] : NULL;
}
