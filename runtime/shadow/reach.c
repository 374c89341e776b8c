/* Follows stubs, and the jumps that stand after tail sleds. */
#include "shadow/reach.h"

#include "arch/branch.h"
#include "os/system.h"
#include "program/function_index.h"
#include "target.h"

enum {
    /* A veneer, a PLT entry and a thunk. */
    MOST_FORWARDINGS = 3,
    /* A search runs inside a sled, so it gives up past this many functions. */
    MOST_SEARCHED = 16,
};

struct module *reach_module_at(uintptr_t address)
{
    struct module *found = NULL;

    for (struct module *module = __atomic_load_n(&modules, __ATOMIC_ACQUIRE);
         module && !(found && found->loaded);
         module = __atomic_load_n(&module->next, __ATOMIC_ACQUIRE))
        if (address >= module->image.code_low && address < module->image.code_high)
            found = module;
    return found;
}

/* After exit has run a module's destructors it is still there, but dlclose looks the same. */
bool reach_can_read(const struct module *module, uintptr_t address, size_t size)
{
    return (module->loaded && image_segment(&module->image, address, size)) ||
           (system_readable(address) && system_readable(address + size - 1));
}

/* 0 if there is no telling. */
static uintptr_t follow(const struct module *module, struct forwarding next)
{
    if (!next.address || !next.is_slot)
        return next.address;
    return reach_can_read(module, next.address, sizeof(uintptr_t))
               ? *(const uintptr_t *)next.address
               : 0;
}

uintptr_t reach_destination(uintptr_t address)
{
    for (int hop = 0; hop < MOST_FORWARDINGS; hop++) {
        const struct module *module = reach_module_at(address);

        if (!module || !reach_can_read(module, address, BRANCH_LONGEST_STUB))
            break;

        const uintptr_t next = follow(module, branch_forwarding(address));

        if (!next)
            break;
        address = next;
    }
    return address;
}

struct search {
    uintptr_t goal;
    enum reach best;
    size_t count;
    uint32_t found[MOST_SEARCHED]; /* the functions on the way */
};

/* What a jump to `address` shows by itself. A function that is in a map is kept to be searched. */
static enum reach arrive(struct search *search, uintptr_t address)
{
    if (address == search->goal)
        return REACH_PLAINLY;

    struct module *module = reach_module_at(address);

    if (!module)
        return address ? REACH_SELDOM : REACH_POSSIBLY;

    const uint32_t id = function_index_find(module, address);

    for (size_t i = 0; i < search->count; i++)
        if (search->found[i] == id)
            return REACH_NEVER;
    if (!id || search->count == MOST_SEARCHED)
        return REACH_POSSIBLY;
    search->found[search->count++] = id;
    return REACH_NEVER;
}

static void search_function(struct search *search, uint32_t id)
{
    const struct sled_function function = function_decode(id);
    const struct module *module = reach_module_at(function.address);

    for (size_t i = 0; module && i < function.sled_count && search->best != REACH_PLAINLY; i++) {
        const struct sled_site site = sled_function_site(&function, i);

        if (site.kind != SLED_KIND_TAIL)
            continue;

        const uintptr_t target = follow(module, branch_fixed_jump(site.address + TARGET_SLED_SIZE));
        const enum reach reach = arrive(search, reach_destination(target));

        if (reach > search->best)
            search->best = reach;
    }
}

enum reach reach_by_jumps(uintptr_t from, uintptr_t goal, uint32_t avoided)
{
    struct search search;

    search.goal = goal;
    search.found[0] = avoided;
    search.count = 1;
    search.best = arrive(&search, from);
    for (size_t i = 1; i < search.count; i++)
        search_function(&search, search.found[i]);
    return search.best;
}
