/* What each target supplies to turn sleds on and off. */
#ifndef SLED_ARCH_SLEDS_H
#define SLED_ARCH_SLEDS_H

#include "common/abi/event.h"
#include "common/abi/map.h"
#include "target.h"

/* How a sled enters the runtime, and so which trampoline its stub needs. */
enum route {
    ROUTE_ENTRY,
    ROUTE_RETURN, /* an exit in the return form: the trampoline returns for the function */
    ROUTE_EXIT,   /* an exit in the nop form */
    ROUTE_LANDING,
    ROUTE_TAIL, /* it arrives as ROUTE_EXIT does */
    ROUTES,
};

typedef void trampoline(void);

/* Which registers can be live at a function's sleds, by its record's flags. */
enum registers {
    REGISTERS_GENERAL,
    REGISTERS_NARROW, /* and the baseline's vector registers */
    REGISTERS_ALL,
    REGISTERS_PROBED, /* as ALL, for a function whose every call needs a closer look */
    REGISTERS_TRAP,   /* as ALL, for one that the budget has dropped: see session/traps.h */
    REGISTER_SETS,
};

/* Stubs jump through one of these per module, so that a mode can change under running threads. */
struct trampolines {
    trampoline *routes[REGISTER_SETS][ROUTES];
};

static inline enum route route_of(struct sled_site site)
{
    if (site.form == SLED_FORM_RETURN)
        return ROUTE_RETURN;
    return site.kind == SLED_KIND_ENTRY     ? ROUTE_ENTRY
           : site.kind == SLED_KIND_LANDING ? ROUTE_LANDING
           : site.kind == SLED_KIND_TAIL    ? ROUTE_TAIL
                                            : ROUTE_EXIT;
}

/* The high half of the sled's event. */
static inline uint32_t tag_of(struct sled_site site, uint32_t id)
{
    static const uint32_t kinds[SLED_KINDS] = {SLED_EVENT_ENTRY, SLED_EVENT_EXIT, SLED_EVENT_TAIL,
                                               SLED_EVENT_NONE};

    return kinds[site.kind] << SLED_EVENT_VALUE_BITS | id;
}

/* What a file's code is mapped with beyond PROT_READ and PROT_EXEC, by its GNU property note. */
int sleds_extra_protection(const uint32_t *properties, size_t size);

/* Checks that each of the function's sleds is itself or our own patch, rather than, say, a
   debugger's breakpoint. If so, writes their stubs, one for each; that is safe while threads run
   them. */
bool sleds_prepare(const struct sled_function *function, uintptr_t first_stub,
                   trampoline *const slots[ROUTES], uint32_t id);

/* Does one of the TARGET_PATCH_STEPS steps. All threads must synchronise after each, and the code
   is valid after any. Patching enables entries last; unpatching disables them first. */
void sleds_patch_step(struct sled_site site, uintptr_t stub, unsigned step);
void sleds_unpatch_step(struct sled_site site, uintptr_t stub, unsigned step);

/* Prepares and patches an unpatched function at once, when there is no other thread. False, and no
   sled has changed, where sleds_prepare would be. */
bool sleds_patch_alone(const struct sled_record *record, uintptr_t first_stub,
                       trampoline *const slots[ROUTES], uint32_t id);

#endif
