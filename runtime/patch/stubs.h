/* A sled reaches only so far, and has no room for an id. So each has a stub near its module, which
   supplies the id and jumps on. Stubs outlive unpatching, since a thread may be inside one. */
#ifndef SLED_PATCH_STUBS_H
#define SLED_PATCH_STUBS_H

#include "arch/sleds.h"
#include "os/system.h"
#include "program/module.h"

/* Returns 0, even if there is room for only some sleds or for none; or minus the error. */
long stubs_map(struct module *module);

/* Points the module's stubs at a mode's trampolines. */
void stubs_route(struct module *module, const struct trampolines *trampolines);

/* The area whose stub the module's sled number `index`, at `sled`, reaches; or NULL. */
const struct trampolines *stubs_area_for(const struct module *module, size_t index, uintptr_t sled);

static inline uintptr_t stub_address(const struct trampolines *area, size_t index)
{
    return (uintptr_t)area + page_size + TARGET_STUB_HEAD + index * TARGET_STUB_SIZE;
}

static inline trampoline *const *stub_slots(const struct trampolines *area, uint32_t id,
                                            uint8_t record_flags)
{
    if (*function_role(id) & ROLE_DROPPED)
        return area->routes[REGISTERS_TRAP];
    if (*function_role(id) & ROLE_PROBED)
        return area->routes[REGISTERS_PROBED];
    if (record_flags & (SLED_RECORD_WIDE | SLED_RECORD_X87))
        return area->routes[REGISTERS_ALL];
    return area
        ->routes[record_flags & SLED_RECORD_NO_VECTORS ? REGISTERS_GENERAL : REGISTERS_NARROW];
}

#endif
