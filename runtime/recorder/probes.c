/* Works out once what recorder/append.c would look up at each hit. */
#include "recorder/probes.h"

#include "os/clock.h"
#include "os/memory.h"
#include "program/function_table.h"
#include "registers.h"
#include "session/state.h"
#include "shadow/stack.h"
#include "values/table.h"

enum {
    /* A forked child measures the clock's rate afresh, and keeps its parent's probes. */
    MARGIN_SHARE = 16,
};

_Static_assert(1 << PROBE_PAGE_BITS == FUNCTIONS_PER_PAGE && sizeof(struct probe) == 8 &&
                   offsetof(struct probe, quick_ticks) == PROBE_QUICK_TICKS &&
                   offsetof(struct probe, at_entry) == PROBE_AT_ENTRY,
               "assembly knows struct probe");

#define EXTENDED_TAG(type, words) \
    ((uint32_t)SLED_EVENT_EXTENDED << SLED_EVENT_VALUE_BITS | (type) << 16 | (words))

_Static_assert(PROBE_ARGUMENT_TAG == EXTENDED_TAG(SLED_EXTENDED_ARGUMENT, 1) &&
                   PROBE_VALUES_TAG == EXTENDED_TAG(SLED_EXTENDED_VALUES, 0) &&
                   PROBE_RESULTS_TAG == EXTENDED_TAG(SLED_EXTENDED_RESULTS, 1),
               "assembly knows these events");
_Static_assert(offsetof(struct frame_values, stamp) == KEPT_STAMP &&
                   offsetof(struct frame_values, function) == KEPT_FUNCTION &&
                   offsetof(struct frame_values, count) == KEPT_COUNT &&
                   offsetof(struct frame_values, words) == KEPT_WORDS &&
                   KEPT_WORDS + PROBE_MOST_PLACES * sizeof(uint64_t) <= FRAME_VALUES_SMALLEST,
               "assembly knows struct frame_values, and does not check its capacity");

struct probe *probe_pages[SLED_COUNT(function_pages)];

static uint32_t quick_ticks_of(uint32_t id)
{
    const unsigned slow = *function_role(id) >> ROLE_SLOW_SHIFT;

    if (!slow)
        return UINT32_MAX;
    /* Every idle call credits its callers. */
    if (function_is_idle(id))
        return 0;

    const uint64_t ticks = clock_ns_to_ticks(session_slow_ns(slow));
    const uint64_t sure = ticks - ticks / MARGIN_SHARE;

    return sure < UINT32_MAX ? (uint32_t)sure : UINT32_MAX;
}

static bool is_whole_register(const struct sled_value_recipe *recipe)
{
    return recipe->form != SLED_FORM_TEXT && recipe->route.source == SLED_FROM_REGISTER &&
           !recipe->route.loads && !recipe->route.offsets[0];
}

static uint32_t values_at_entry(const struct valued_function *function, uint8_t argument)
{
    const uint32_t count = function->ends[CALL_ENTRY].count;
    const bool has_argument = function->wants_argument && argument != SLED_NO_ARGUMENT;
    uint32_t places = has_argument ? (uint32_t)register_probe_place(argument) : 0;

    if (count + has_argument > PROBE_MOST_PLACES ||
        (has_argument && (!count || register_probe_place(argument) < 0)))
        return PROBE_LEAVE_TO_C;
    for (uint32_t i = function->recipe_count; i--;) {
        const struct sled_value_recipe *const recipe = &function->recipes[i];
        const int place = register_probe_place(recipe->route.register_number);

        if (!sled_recipe_has_route(recipe) || recipe_end(recipe) != CALL_ENTRY)
            continue;
        if (!is_whole_register(recipe) || place < 0)
            return PROBE_LEAVE_TO_C;
        places = places << 4 | (uint32_t)place;
    }
    return places << PROBE_FIRST_PLACE | PROBE_VALUES | (has_argument ? PROBE_AND_ARGUMENT : 0) |
           count;
}

static bool has_plain_result(const struct valued_function *function)
{
    for (uint32_t i = 0; function->ends[CALL_EXIT].count == 1 && i < function->recipe_count; i++) {
        const struct sled_value_recipe *const recipe = &function->recipes[i];

        if (sled_recipe_has_route(recipe) && recipe_end(recipe) == CALL_EXIT)
            return is_whole_register(recipe) && recipe->route.register_number == DWARF_RESULT;
    }
    return false;
}

static struct probe probe_of_values(uint32_t id, const struct valued_function *function)
{
    const bool is_plain = has_plain_result(function);

    return (struct probe){is_plain || !function->ends[CALL_EXIT].count ? quick_ticks_of(id) : 0,
                          values_at_entry(function, function_record(id)->argument) |
                              (uint32_t)is_plain << PROBE_RESULT_BIT};
}

static struct probe probe_of(uint32_t id)
{
    const uint8_t argument = function_record(id)->argument;

    /* What `under` and `depth` hide can change with such a call. */
    if (session_narrows())
        return (struct probe){0, PROBE_LEAVE_TO_C};
    if (function_is_coroutine(id))
        return (struct probe){*function_coroutine_mark(id) & COROUTINE_UNMARKED_ACTOR ||
                                      valued_function(id)
                                  ? 0
                                  : quick_ticks_of(id),
                              PROBE_LEAVE_TO_C};
    if (valued_function(id))
        return probe_of_values(id, valued_function(id));
    return (struct probe){quick_ticks_of(id),
                          *function_role(id) & ROLE_ARGUMENT && argument != SLED_NO_ARGUMENT
                              ? PROBE_REGISTER + (uint32_t)argument
                              : PROBE_NO_ARGUMENT};
}

static bool place_probe(uint32_t id)
{
    struct probe **const page = &probe_pages[id / FUNCTIONS_PER_PAGE];

    if (!*page)
        *page = memory_map(FUNCTIONS_PER_PAGE * sizeof **page);
    if (*page)
        (*page)[id % FUNCTIONS_PER_PAGE] = probe_of(id);
    return *page != NULL;
}

bool probes_prepare(const struct module *module)
{
    const struct options *options = session_options();

    /* Start-up need not look at each function. */
    if (!options->slow && !options->stuck && !options->idle && !options->args && !options->under &&
        !module->value_plan && !module->has_coroutines)
        return true;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++)
        if (*function_role(id) & ROLE_PROBED && !place_probe(id))
            return false;
    return true;
}
