/* Patches in batches: each step is done for every sled of a module, then all threads synchronise
   once. The target's sleds.c says what the steps are. */
#include "patch/patch.h"

#include "os/memory.h"
#include "os/valgrind.h"
#include "os/barrier.h"
#include "patch/protection.h"
#include "patch/stubs.h"
#include "program/function_range.h"

enum manner {
    IN_STEPS,
    SCATTERED, /* in steps, and each sled has to look for its stub */
};

static inline uint8_t pending_calls(uint8_t state)
{
    return ((state & FUNCTION_WANTED) * (FUNCTION_ENTRY_PATCHED / FUNCTION_ENTRY_WANTED) ^ state) &
           FUNCTION_PATCHED;
}

/* The PATCHED bits that have to change. */
static inline uint8_t pending_of(const struct module *module, uint32_t id)
{
    const uint8_t state = *function_state(id);
    const uint8_t calls = pending_calls(state);
    const bool wanted = module->wants_landings || state & FUNCTION_EXITS_WANTED;

    if (!module->has_landings || wanted == ((state & FUNCTION_LANDINGS_PATCHED) != 0))
        return calls;

    const struct sled_function function = function_decode(id);

    if (function_has_landings(&function))
        return calls | FUNCTION_LANDINGS_PATCHED;
    /* There is nothing to do, now or the next time. */
    *function_state(id) ^= FUNCTION_LANDINGS_PATCHED;
    return calls;
}

struct survey {
    size_t pending;
    size_t fresh; /* wholly unpatched, and wholly wanted */
};

static struct survey survey_of(const struct module *module)
{
    struct survey survey = {0};

    if (function_range_is(module->first_id, module_end_id(module),
                          FUNCTION_WANTED | FUNCTION_PATCHED, FUNCTION_WANTED))
        return (struct survey){module->function_count, module->function_count};
    for (uint32_t id = module->first_id, end = module_end_id(module); id < end; id++) {
        const uint8_t state = *function_state(id);

        survey.pending += pending_of(module, id) != 0;
        survey.fresh += (state & (FUNCTION_WANTED | FUNCTION_PATCHED)) == FUNCTION_WANTED;
    }
    return survey;
}

long patch_probe(const struct module *module)
{
    const long error = protection_lift(module);

    protection_restore(module);
    return error;
}

/* For a module whose every function is about to be patched. */
static void fault_in(const struct module *module)
{
    const struct trampolines *area = module->stubs.areas[0];

    memory_prepare(stub_address(area, 0), stub_address(area, module->sled_count));
    /* Unless much code without sleds lies in between. */
    if (module->code_high - module->code_low < (uint64_t)module->function_count * (page_size / 8))
        memory_prepare(module->code_low, module->code_high);
}

static void step_function(const struct sled_function *function, uint8_t state, uint8_t pending,
                          uintptr_t stub, unsigned step)
{
    for (size_t i = 0; i < function->sled_count; i++, stub += TARGET_STUB_SIZE) {
        const struct sled_site site = sled_function_site(function, i);
        const uint8_t part = site.kind == SLED_KIND_ENTRY     ? FUNCTION_ENTRY_PATCHED
                             : site.kind == SLED_KIND_LANDING ? FUNCTION_LANDINGS_PATCHED
                                                              : FUNCTION_EXITS_PATCHED;

        if (site.kind >= SLED_KINDS || !(pending & part))
            continue;
        if (state & part)
            sleds_unpatch_step(site, stub, step);
        else
            sleds_patch_step(site, stub, step);
    }
}

/* One sled of a function, as if it had no others. */
struct lone_sled {
    struct sled_function function;
    const struct trampolines *area; /* NULL if none is within reach */
    uintptr_t stub;
};

/* `first` is the number of the function's first sled in the module. */
static struct lone_sled lone_sled(const struct module *module, const struct sled_function *function,
                                  size_t first, size_t i)
{
    const struct trampolines *area =
        stubs_area_for(module, first + i, sled_function_site(function, i).address);
    struct lone_sled sled = {*function, area, stub_address(area, first + i)};

    sled.function.sled_words += i;
    sled.function.sled_count = 1;
    return sled;
}

/* Returns why the function cannot be patched, or NULL. */
static struct left_out *prepare_scattered(const struct module *module, uint32_t id, size_t first,
                                          struct patch_result *result)
{
    const struct sled_function function = function_decode(id);

    for (size_t i = 0; i < function.sled_count; i++) {
        const struct lone_sled sled = lone_sled(module, &function, first, i);

        if (!sled.area)
            return &result->distant;
        if (!sleds_prepare(&sled.function, sled.stub, stub_slots(sled.area, id, function.flags),
                           id))
            return &result->occupied;
    }
    return NULL;
}

static void step_scattered(const struct module *module, uint32_t id, uint8_t pending, size_t first,
                           unsigned step)
{
    const struct sled_function function = function_decode(id);

    for (size_t i = 0; i < function.sled_count; i++) {
        const struct lone_sled sled = lone_sled(module, &function, first, i);

        if (sled.area)
            step_function(&sled.function, *function_state(id), pending, sled.stub, step);
    }
}

static void leave_out(uint32_t id, uint8_t pending, struct left_out *reason)
{
    function_clear(id, FUNCTION_WANTED);
    *function_state(id) ^= pending & FUNCTION_LANDINGS_PATCHED;
    if (pending & FUNCTION_PATCHED) {
        reason->count++;
        reason->name = function_decode(id).name;
    }
}

static inline __attribute__((always_inline)) void step_module(const struct module *module,
                                                              unsigned step, enum manner manner,
                                                              struct patch_result *result)
{
    const struct trampolines *area = module->stubs.areas[0];
    const uintptr_t first_stub = stub_address(area, 0);
    uintptr_t next_stub = first_stub;

    for (uint32_t id = module->first_id, end = module_end_id(module); id < end; id++) {
        const uint8_t pending = pending_of(module, id);
        const uint8_t state = *function_state(id);
        const uintptr_t stub = next_stub;
        const size_t first = (stub - first_stub) / TARGET_STUB_SIZE;

        next_stub += (size_t)function_record(id)->sled_count * TARGET_STUB_SIZE;
        if (!pending)
            continue;

        const struct sled_function function = function_decode(id);
        struct left_out *reason = NULL;

        if (step == 0 && pending & ~state) {
            if (manner == SCATTERED)
                reason = prepare_scattered(module, id, first, result);
            else if (!sleds_prepare(&function, stub, stub_slots(area, id, function.flags), id))
                reason = &result->occupied;
        }
        if (reason) {
            leave_out(id, pending, reason);
            continue;
        }
        if (manner == IN_STEPS)
            step_function(&function, state, pending, stub, step);
        else
            step_scattered(module, id, pending, first, step);
        if (step == TARGET_PATCH_STEPS - 1)
            *function_state(id) = state ^ pending;
    }
}

/* No other thread exists and only fresh functions are pending, so one step does it all. */
static void patch_alone(const struct module *module, struct patch_result *result)
{
    const struct trampolines *area = module->stubs.areas[0];
    const bool has_landings = module->has_landings;
    uintptr_t stub = stub_address(area, 0);

    for (uint32_t id = module->first_id, end = module_end_id(module); id < end; id++) {
        const struct sled_record *record = function_record(id);
        uint8_t *const state = function_state(id);
        const uint8_t pending = has_landings ? pending_of(module, id) : pending_calls(*state);

        if (pending) {
            memory_read_ahead(record);
            memory_read_ahead((const void *)stub);
            memory_read_ahead((const void *)function_address(id));
            if (sleds_patch_alone(record, stub, stub_slots(area, id, record->flags), id))
                *state ^= pending;
            else
                leave_out(id, pending, &result->occupied);
        }
        stub += (size_t)record->sled_count * TARGET_STUB_SIZE;
    }
}

static void change(const struct module *module, struct survey survey, struct patch_result *result)
{
    const bool scattered = module->stubs.scattered;

    if (!scattered && survey.fresh == module->function_count)
        fault_in(module);
    if (!scattered && survey.fresh == survey.pending && system_is_single_threaded()) {
        patch_alone(module, result);
        return;
    }
    for (unsigned step = 0; step < TARGET_PATCH_STEPS; step++) {
        if (scattered)
            step_module(module, step, SCATTERED, result);
        else
            step_module(module, step, IN_STEPS, result);
        barrier_on_all_threads();
    }
}

struct patch_result patch_module(struct module *module, const struct trampolines *trampolines)
{
    const struct survey survey = survey_of(module);
    struct patch_result result = {.attempt = "map stubs near it"};

    if (survey.pending && !module_has_stubs(module))
        result.error = stubs_map(module);
    if (trampolines)
        stubs_route(module, trampolines);
    if (!survey.pending || result.error)
        return result;
    result.attempt = "make its code writable";
    result.error = protection_lift(module);
    if (!result.error)
        change(module, survey, &result);
    valgrind_code_changed(module->code_low, module->code_high);
    protection_restore(module);
    return result;
}
