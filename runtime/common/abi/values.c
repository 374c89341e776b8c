/* Checks and searches a value plan. */
#include "common/abi/values.h"

static bool route_is_sound(const struct sled_value_route *route)
{
    return route->source != SLED_FROM_NOWHERE && route->source <= SLED_FROM_MODULE &&
           route->loads <= SLED_MOST_LOADS &&
           (!route->loads || (route->load_size && route->load_size <= sizeof(uint64_t))) &&
           route->bit_size && route->bit_offset + route->bit_size <= 64;
}

static bool recipe_is_sound(const struct sled_value_plan *plan,
                            const struct sled_value_recipe *recipe)
{
    const unsigned bits = recipe->route.bit_size;

    return recipe->form && recipe->form <= SLED_FORM_UNSUPPORTED &&
           recipe->name < plan->strings_size && recipe->reason < plan->strings_size &&
           (uint64_t)recipe->first_enumerator + recipe->enumerator_count <=
               plan->enumerator_count &&
           (!sled_recipe_has_route(recipe) || route_is_sound(&recipe->route)) &&
           (recipe->form != SLED_FORM_FLOAT || bits == 32 || bits == 64) &&
           (recipe->length.source == SLED_FROM_NOWHERE || route_is_sound(&recipe->length));
}

static bool function_is_sound(const struct sled_value_plan *plan,
                              const struct sled_valued_function *function)
{
    unsigned texts = 0;

    if (function->recipe_count > SLED_MOST_VALUES ||
        (uint64_t)function->first_recipe + function->recipe_count > plan->recipe_count)
        return false;
    for (uint32_t i = 0; i < function->recipe_count; i++)
        texts += sled_plan_recipes(plan)[function->first_recipe + i].form == SLED_FORM_TEXT;
    return texts <= SLED_MOST_TEXTS;
}

static bool parts_fit(const struct sled_value_plan *plan, size_t size)
{
    return size >= sizeof *plan && size <= SLED_VALUE_PLAN_MAX_SIZE && size % 8 == 0 &&
           plan->magic == SLED_VALUE_PLAN_MAGIC && plan->size == size && plan->strings_size &&
           sizeof *plan + (uint64_t)plan->function_count * sizeof(struct sled_valued_function) +
                   (uint64_t)plan->recipe_count * sizeof(struct sled_value_recipe) +
                   (uint64_t)plan->enumerator_count * sizeof(struct sled_enumerator) +
                   plan->strings_size <=
               size &&
           *sled_plan_string(plan, plan->strings_size - 1) == '\0';
}

bool sled_plan_is_sound(const struct sled_value_plan *plan, size_t size)
{
    if (!parts_fit(plan, size))
        return false;

    const struct sled_valued_function *const functions = sled_plan_functions(plan);

    for (uint32_t i = 0; i < plan->function_count; i++)
        if (!function_is_sound(plan, &functions[i]) ||
            (i && functions[i].index <= functions[i - 1].index))
            return false;
    for (uint32_t i = 0; i < plan->recipe_count; i++)
        if (!recipe_is_sound(plan, &sled_plan_recipes(plan)[i]))
            return false;
    for (uint32_t i = 0; i < plan->enumerator_count; i++)
        if (sled_plan_enumerators(plan)[i].name >= plan->strings_size)
            return false;
    return true;
}

const struct sled_valued_function *sled_plan_find(const struct sled_value_plan *plan,
                                                  uint32_t index)
{
    const struct sled_valued_function *const functions = sled_plan_functions(plan);
    uint32_t low = 0;

    for (uint32_t high = plan->function_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;

        if (functions[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < plan->function_count && functions[low].index == index ? &functions[low] : NULL;
}
