/* What each target supplies to redirect the calls that a module makes through its table of imports.
   Assembly includes this file too. */
#ifndef SLED_ARCH_LINKAGE_H
#define SLED_ARCH_LINKAGE_H

/* The target's imports.S has so many thunks, this far apart from `linkage_thunks`. */
#define LINKAGE_THUNKS 4096
#define LINKAGE_THUNK_SIZE 16

/* Of struct passage, in imports/passage.h. */
#define PASSAGE_TARGET 0
#define PASSAGE_SIZE 80

#ifndef __ASSEMBLER__

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum slot_kind {
    SLOT_FOR_CALLS,    /* only the module's PLT reads it */
    SLOT_WITH_ADDRESS, /* code may call through it, or take it for the function's address */
    SLOT_OF_DATA,      /* anything else that names a symbol */
};

enum slot_kind linkage_slot_kind(uint32_t relocation);

enum lazy_stub {
    LAZY_NONE,
    LAZY_CALLABLE,   /* a thunk may call it as it would the function */
    LAZY_UNCALLABLE, /* it needs a register that thunks use */
};

/* Whether a slot that leads to `code`, which has 16 readable bytes, is yet to be bound. */
enum lazy_stub linkage_lazy_stub(uintptr_t code);

/* Whether calls of the symbol pass more than the usual convention's registers. */
bool linkage_has_own_convention(const ElfW(Sym) * symbol);

/* Runs the resolver of an indirect function. */
uintptr_t linkage_resolve(uintptr_t resolver);

struct slot_use {
    uintptr_t slot;
    bool is_call; /* or a jump; otherwise the code keeps the address */
    /* Of a call: where it has the 32-bit distance from there to the slot, if one store can change
       that under running threads. Otherwise 0. */
    uintptr_t distance_at;
};

struct use_search {
    uintptr_t low; /* of the slots */
    uintptr_t high;
    void (*visit)(struct slot_use use, void *argument);
    void *argument;
};

/* Visits what the code does with slots, but for tests against zero. In doubt, a use is no call. */
void linkage_find_uses(uintptr_t code, size_t size, const struct use_search *search);

#endif
#endif
