/* A hash table of ids for each module. Few programs ever need one, so it is made on first use. It
   goes by offsets, and so still holds if a library is loaded again somewhere else. */
#include "program/function_index.h"

#include "os/fork_page.h"
#include "os/memory.h"
#include "os/signals.h"

/* Half of them stay empty, so searches are short, and end. */
static size_t slot_count(const struct module *module)
{
    return 2 * (size_t)module->function_count + 1;
}

/* The slot that has the function at `address`, or the empty one where it belongs. */
static uint32_t *slot_for(const struct module *module, uint32_t *slots, uintptr_t address)
{
    const size_t count = slot_count(module);
    const uint32_t hash = (uint32_t)(address - module->image.bias) * 0x9e3779b1U;
    size_t at = (size_t)((uint64_t)hash * count >> 32);

    while (slots[at] && function_address(slots[at]) != address)
        at = (at + 1) % count;
    return &slots[at];
}

/* Threads may race to do this; the first to finish wins. */
static void make_index(struct module *module)
{
    const size_t size = slot_count(module) * sizeof(uint32_t);
    uint32_t *slots = memory_map(size), *none = NULL;

    if (!slots)
        return;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++)
        *slot_for(module, slots, function_address(id)) = id;
    /* If dlclose has begun, it may have moved the records, and their addresses were wrong. */
    if (!__atomic_load_n(&module->loaded, __ATOMIC_SEQ_CST) ||
        !__atomic_compare_exchange_n(&module->index, &none, slots, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        memory_unmap(slots, size);
}

static void make_index_if_loaded(struct module *module)
{
    const signal_mask mask = signals_block();

    __atomic_add_fetch(&process.map_readers, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&module->loaded, __ATOMIC_SEQ_CST))
        make_index(module);
    __atomic_sub_fetch(&process.map_readers, 1, __ATOMIC_RELEASE);
    signals_restore(mask);
}

uint32_t function_index_find(struct module *module, uintptr_t address)
{
    if (!module->loaded || address < module->code_low || address >= module->code_high)
        return 0;
    if (!__atomic_load_n(&module->index, __ATOMIC_RELAXED))
        make_index_if_loaded(module);

    uint32_t *const slots = __atomic_load_n(&module->index, __ATOMIC_ACQUIRE);

    return slots ? *slot_for(module, slots, address) : 0;
}
