/* Works out once what recorder/append.c would look up at each hit. */
#include "recorder/probes.h"

#include "os/clock.h"
#include "os/memory.h"
#include "program/function_table.h"
#include "session/state.h"
#include "values/table.h"

enum {
    /* A forked child measures the clock's rate afresh, and keeps its parent's probes. */
    MARGIN_SHARE = 16,
};

_Static_assert(1 << PROBE_PAGE_BITS == FUNCTIONS_PER_PAGE && sizeof(struct probe) == 8 &&
                   offsetof(struct probe, quick_ticks) == PROBE_QUICK_TICKS &&
                   offsetof(struct probe, at_entry) == PROBE_AT_ENTRY,
               "assembly knows struct probe");
_Static_assert(PROBE_ARGUMENT_TAG == ((uint32_t)SLED_EVENT_EXTENDED << SLED_EVENT_VALUE_BITS |
                                      SLED_EXTENDED_ARGUMENT << 16 | 1),
               "assembly knows the ARGUMENT event");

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

static struct probe probe_of(uint32_t id)
{
    const uint8_t argument = function_record(id)->argument;

    /* What `under` and `depth` hide can change with such a call. */
    if (session_narrows() || valued_function(id))
        return (struct probe){0, PROBE_LEAVE_TO_C};
    if (function_is_coroutine(id))
        return (struct probe){
            *function_coroutine_mark(id) & COROUTINE_UNMARKED_ACTOR ? 0 : quick_ticks_of(id),
            PROBE_LEAVE_TO_C};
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
