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

static bool follows_pointer(const struct sled_value_recipe *recipe)
{
    return sled_recipe_has_route(recipe) &&
           (recipe->form == SLED_FORM_TEXT ||
            recipe->route.loads > (recipe->route.source == SLED_FROM_STACK));
}

bool value_plans_follow_pointers(const struct value_plans *plans)
{
    for (size_t i = 0; i < plans->functions.count; i++)
        for (uint32_t at = 0; at < plans->functions.items[i].count; at++)
            if (follows_pointer(&plans->functions.items[i].recipes[at]))
                return true;
    return false;
}

bool value_plans_name_requests(const struct value_plans *plans)
{
    for (size_t i = 0; i < plans->functions.count; i++)
        for (uint32_t at = 0; at < plans->functions.items[i].count; at++)
            if (plans->functions.items[i].recipes[at].uses & SLED_USE_FOLLOWED)
                return true;
    return false;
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
