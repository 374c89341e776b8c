/* Checks each plan as it is read, so that nothing later need distrust it. */
#include "read/sled/plan_chunk.h"

#include <stdlib.h>
#include <string.h>

static void index_functions(struct trace *trace, const struct module_plan *module)
{
    struct value_plans *plans = &trace->values;
    const struct sled_value_plan *plan = module->plan;

    for (uint32_t i = 0; i < plan->function_count; i++) {
        const struct sled_valued_function *valued = &sled_plan_functions(plan)[i];
        const uint32_t id = module->first_id + valued->index;
        const uint32_t function = trace_function(trace, id);

        /* A trace describes only the functions that were patched. */
        if (function == FUNCTION_UNKNOWN || !valued->recipe_count)
            continue;
        *ARRAY_PUSH(&plans->functions) = (struct valued_function){
            plan, sled_plan_recipes(plan) + valued->first_recipe, valued->recipe_count, function};
        keymap_put(&plans->by_id, id, (uint32_t)plans->functions.count);
        keymap_put(&plans->by_function, function, (uint32_t)plans->functions.count);
    }
}

static bool fits_module(const struct trace *trace, const struct module_plan *module)
{
    const struct sled_value_plan *plan = module->plan;
    const struct trace_module *owner = trace_module(trace, module->first_id);

    return !plan->function_count ||
           (owner && owner->id.first_id == module->first_id &&
            sled_plan_functions(plan)[plan->function_count - 1].index < owner->id.function_count);
}

bool plan_chunk_read(struct trace *trace, const char *body, size_t size)
{
    struct value_plans *plans = &trace->values;
    struct sled_trace_value_plan head;

    if (size < sizeof head + sizeof(struct sled_value_plan))
        return false;
    memcpy(&head, body, sizeof head);
    body += sizeof head;
    size -= sizeof head;

    const uint32_t earlier = keymap_get(&plans->by_module, head.first_id);

    if (earlier) {
        const struct sled_value_plan *plan = plans->modules.items[earlier - 1].plan;

        return plan->size == size && memcmp(plan, body, size) == 0;
    }

    const struct module_plan module = {head.first_id, memcpy(xalloc_zeroed(size, 1), body, size)};

    if (!sled_plan_is_sound(module.plan, size) || !fits_module(trace, &module)) {
        free(module.plan);
        return false;
    }
    *ARRAY_PUSH(&plans->modules) = module;
    keymap_put(&plans->by_module, head.first_id, (uint32_t)plans->modules.count);
    index_functions(trace, &module);
    return true;
}
