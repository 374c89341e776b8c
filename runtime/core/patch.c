/* Patches in batches: each step is done for every sled of a module, then all threads synchronise
   once. The target's code.c says what the steps are. */
#include "core/patch.h"

#include "core/stubs.h"

#include <linux/membarrier.h>
#include <sys/mman.h>

/* What a batch changes. */
struct batch {
    struct module *module;
    uint32_t first_id;
    uint32_t end_id;
    size_t first_stub;
    size_t end_stub;
    uintptr_t low;
    uintptr_t high;
};

/* Makes every thread drop the instructions that it has already fetched. */
static void synchronise_cores(const struct module *module)
{
    if (SYSTEM(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0)
        return;
    if (SYSTEM(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 &&
        SYSTEM(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0)
        return;
    /* Taking a right away from a page in use interrupts every core that runs this process. */
    SYSTEM(mprotect, module->slots, page_size, PROT_READ);
    SYSTEM(mprotect, module->slots, page_size, PROT_READ | PROT_WRITE);
    *(volatile char *)(stub_address(module, 0) - 1) = 0;
}

static uint32_t wanted_as_patched(const struct function *function)
{
    return (function->state & FUNCTION_WANTED) * (FUNCTION_ENTRY_PATCHED / FUNCTION_ENTRY_WANTED);
}

static uint32_t pending(const struct function *function)
{
    return wanted_as_patched(function) ^ (function->state & FUNCTION_PATCHED);
}

static bool sleds_are_ours(const struct module *module, const struct sled_function *function,
                           size_t stub)
{
    for (size_t i = 0; i < function->sled_count; i++) {
        const struct sled_site site = sled_function_site(function, i);

        if (site.kind < SLED_KINDS && !code_is_ours(site, stub_address(module, stub + i)))
            return false;
    }
    return true;
}

static void cover(struct batch *batch, uintptr_t address, size_t size)
{
    if (size && address < batch->low)
        batch->low = address;
    if (size && address + size > batch->high)
        batch->high = address + size;
}

static struct batch plan(struct module *module)
{
    struct batch batch = {.module = module, .low = UINTPTR_MAX};
    size_t stub = 0;

    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        const struct function *function = function_by_id(id);

        if (pending(function)) {
            const struct sled_function decoded = function_decode(function);

            if (!batch.first_id) {
                batch.first_id = id;
                batch.first_stub = stub;
            }
            batch.end_id = id + 1;
            batch.end_stub = stub + decoded.sled_count;
            cover(&batch, decoded.address, decoded.code_size);
            cover(&batch, decoded.cold_address, decoded.cold_size);
        }
        stub += function->record->sled_count;
    }
    return batch;
}

static long protect_range(uintptr_t low, uintptr_t high, int protection)
{
    low = round_down(low, page_size);
    return SYSTEM(mprotect, low, round_up(high, page_size) - low, protection);
}

/* Code stays executable throughout, since threads are running it. */
static long protect(const struct batch *batch, int extra)
{
    const struct image *image = &batch->module->image;
    long error =
        protect_range(stub_address(batch->module, batch->first_stub),
                      stub_address(batch->module, batch->end_stub), PROT_READ | PROT_EXEC | extra);

    for (size_t i = 0; i < image->segment_count && !(error && extra); i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uintptr_t start = image->bias + segment->p_vaddr, end = start + segment->p_memsz;
        const uintptr_t low = start > batch->low ? start : batch->low;
        const uintptr_t high = end < batch->high ? end : batch->high;

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && low < high)
            error = protect_range(
                low, high, PROT_READ | PROT_EXEC | (segment->p_flags & PF_W ? PROT_WRITE : extra));
    }
    return error;
}

static void write_stubs(const struct module *module, uint32_t id,
                        const struct sled_function *function, size_t first_stub)
{
    static const uint32_t event_kinds[SLED_KINDS] = {SLED_EVENT_ENTRY, SLED_EVENT_EXIT,
                                                     SLED_EVENT_TAIL, SLED_EVENT_NONE};
    static const enum route routes[SLED_KINDS] = {ROUTE_ENTRY, ROUTE_EXIT, ROUTE_EXIT,
                                                  ROUTE_LANDING};
    trampoline *const *slots = function->flags & (SLED_RECORD_WIDE | SLED_RECORD_X87)
                                   ? module->slots->wide
                                   : module->slots->narrow;

    for (size_t i = 0; i < function->sled_count; i++) {
        const struct sled_site site = sled_function_site(function, i);

        if (site.kind >= SLED_KINDS)
            continue;

        const struct stub stub = {
            .address = stub_address(module, first_stub + i),
            .slot = &slots[site.form == SLED_FORM_RETURN ? ROUTE_RETURN : routes[site.kind]],
            .tag = event_kinds[site.kind] << SLED_EVENT_VALUE_BITS | id,
            .frame_size = function->frame_size,
        };

        code_write_stub(site, &stub);
    }
}

/* Returns false if the function must stay as it is. */
static bool prepare(const struct module *module, uint32_t id, const struct sled_function *decoded,
                    size_t stub)
{
    struct function *function = function_by_id(id);

    if (!(pending(function) & wanted_as_patched(function)))
        return true;
    if (!sleds_are_ours(module, decoded, stub)) {
        function->state &= ~(uint32_t)FUNCTION_WANTED;
        return false;
    }
    write_stubs(module, id, decoded, stub);
    return true;
}

static void step_function(const struct module *module, const struct function *function,
                          const struct sled_function *decoded, size_t stub, unsigned step)
{
    for (size_t i = 0; i < decoded->sled_count; i++) {
        const struct sled_site site = sled_function_site(decoded, i);
        const uint32_t part =
            site.kind == SLED_KIND_ENTRY ? FUNCTION_ENTRY_PATCHED : FUNCTION_EXITS_PATCHED;

        if (site.kind >= SLED_KINDS || !(pending(function) & part))
            continue;
        if (function->state & part)
            code_unpatch_step(site, stub_address(module, stub + i), step);
        else
            code_patch_step(site, stub_address(module, stub + i), step);
    }
}

static void step_batch(const struct batch *batch, unsigned step, struct patch_result *result)
{
    size_t stub = batch->first_stub;

    for (uint32_t id = batch->first_id; id < batch->end_id; id++) {
        struct function *function = function_by_id(id);
        const size_t first_stub = stub;

        stub += function->record->sled_count;
        if (!pending(function))
            continue;

        const struct sled_function decoded = function_decode(function);

        if (step == 0 && !prepare(batch->module, id, &decoded, first_stub)) {
            result->occupied++;
            result->occupied_name = decoded.name;
        }
        step_function(batch->module, function, &decoded, first_stub, step);
        if (step == TARGET_PATCH_STEPS - 1) {
            function->state ^= pending(function);
            result->changed++;
        }
    }
}

struct patch_result patch_module(struct module *module, const struct trampolines *trampolines)
{
    const struct batch batch = plan(module);
    struct patch_result result = {.attempt = "map stubs near it"};

    if (batch.first_id && !module->slots)
        result.error = stubs_map(module);
    if (module->slots && trampolines)
        stubs_route(module, trampolines);
    if (!batch.first_id || result.error)
        return result;
    result.attempt = "make its code writable";
    result.error = protect(&batch, PROT_WRITE);
    for (unsigned step = 0; step < TARGET_PATCH_STEPS && !result.error; step++) {
        step_batch(&batch, step, &result);
        synchronise_cores(module);
    }
    protect(&batch, 0);
    return result;
}
