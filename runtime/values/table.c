/* Works out once, from a module's plan, what each hit needs to know. */
#include "values/table.h"

#include "os/memory.h"
#include "session/state.h"
#include "values/peer.h"

const struct valued_function **valued_pages[SLED_COUNT(function_pages)];
bool values_are_wanted;

void values_forget(void)
{
    for (uint32_t id = 0; values_are_wanted && id <= function_last_id(); id++)
        if (valued_function(id))
            __atomic_store_n(&valued_pages[id / FUNCTIONS_PER_PAGE][id % FUNCTIONS_PER_PAGE], NULL,
                             __ATOMIC_RELAXED);
    values_are_wanted = false;
    peer_reset();
}

static void measure(struct valued_function *function)
{
    for (uint32_t i = 0; i < function->recipe_count; i++) {
        const struct sled_value_recipe *const recipe = &function->recipes[i];
        struct valued_end *const end = &function->ends[recipe_end(recipe)];
        const size_t bytes = recipe->form == SLED_FORM_TEXT ? recipe_most_bytes(recipe) : 0;

        if (!sled_recipe_has_route(recipe))
            continue;
        /* The first brings the word of states with it. */
        end->most_words += (uint16_t)((end->count ? 1 : 2) + round_up(bytes, 8) / 8);
        end->count++;
    }
}

static bool shows_values(const struct valued_function *function)
{
    for (uint32_t i = 0; i < function->recipe_count; i++)
        if (function->recipes[i].uses & SLED_USE_SHOWN &&
            sled_recipe_has_route(&function->recipes[i]))
            return true;
    return false;
}

static bool place(const struct module *module, const struct sled_valued_function *planned)
{
    const uint32_t id = module->first_id + planned->index;
    const struct valued_function ***const page = &valued_pages[id / FUNCTIONS_PER_PAGE];
    const struct valued_function *const known = valued_function(id);

    if (known && known->plan == module->value_plan && known->bias == module->image.bias)
        return true;
    if (!*page)
        __atomic_store_n(page, memory_map(FUNCTIONS_PER_PAGE * sizeof(void *)), __ATOMIC_RELEASE);

    struct valued_function *const function = *page ? memory_allocate(sizeof *function) : NULL;

    if (!function)
        return false;
    *function = (struct valued_function){
        .plan = module->value_plan,
        .recipes = sled_plan_recipes(module->value_plan) + planned->first_recipe,
        .bias = module->image.bias,
        .recipe_count = planned->recipe_count,
    };
    function->wants_argument = session_wants_argument(module, id, shows_values(function));
    measure(function);
    __atomic_store_n(&(*page)[id % FUNCTIONS_PER_PAGE], function, __ATOMIC_RELEASE);
    return true;
}

bool values_prepare(const struct module *module)
{
    const struct sled_value_plan *const plan = module->value_plan;

    for (uint32_t i = 0; plan && i < plan->function_count; i++) {
        const struct sled_valued_function *const planned = &sled_plan_functions(plan)[i];

        if (planned->index >= module->function_count ||
            !(*function_role(module->first_id + planned->index) & ROLE_ARGUMENT))
            continue;
        values_are_wanted = true;
        if (!place(module, planned))
            return false;
    }
    return true;
}
