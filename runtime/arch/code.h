/* What each target supplies to turn sleds on and off. */
#ifndef SLED_ARCH_CODE_H
#define SLED_ARCH_CODE_H

#include "format/map.h"
#include "target.h"

/* How a sled enters the runtime, and so which trampoline its stub needs. */
enum route {
    ROUTE_ENTRY,
    ROUTE_RETURN, /* an exit in the return form: the trampoline returns for the function */
    ROUTE_EXIT,   /* an exit or tail exit in the nop form */
    ROUTE_LANDING,
    ROUTES,
};

typedef void trampoline(void);

/* Stubs jump through one of these per module, so that a mode can change under running threads. */
struct trampolines {
    trampoline *narrow[ROUTES];
    trampoline *wide[ROUTES]; /* for functions flagged SLED_RECORD_WIDE or SLED_RECORD_X87 */
};

struct stub {
    uintptr_t address; /* of TARGET_STUB_SIZE bytes */
    trampoline *const *slot;
    uint32_t tag;        /* the high half of its event: kind and function id */
    uint32_t frame_size; /* from the map */
};

/* Writes the stub of `site`. Writing it again is safe while threads run it. */
void code_write_stub(struct sled_site site, const struct stub *stub);

/* Whether the site holds its sled or our own patch, rather than, say, a debugger's breakpoint. */
bool code_is_ours(struct sled_site site, uintptr_t stub);

/* Does one of the TARGET_PATCH_STEPS steps. All threads must synchronise after each, and the code
   is valid after any. Patching enables entries last; unpatching disables them first. */
void code_patch_step(struct sled_site site, uintptr_t stub, unsigned step);
void code_unpatch_step(struct sled_site site, uintptr_t stub, unsigned step);

#endif
