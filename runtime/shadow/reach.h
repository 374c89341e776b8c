/* Reads the program's code to tell where a jump or a call can lead with no further call. */
#ifndef SLED_SHADOW_REACH_H
#define SLED_SHADOW_REACH_H

#include "program/module.h"

/* The module with sleds whose code holds `address`, preferring one that is loaded; or NULL. */
struct module *reach_module_at(uintptr_t address);

bool reach_can_read(const struct module *module, uintptr_t address, size_t size);

/* Where a call to `address` arrives, past the stubs of modules that have sleds. */
uintptr_t reach_destination(uintptr_t address);

/* From weakest to strongest. */
enum reach {
    REACH_NEVER,    /* the maps show every jump on the way, and none leads there */
    REACH_SELDOM,   /* only by way of a library with no sleds, and those seldom jump back */
    REACH_POSSIBLY, /* by way of an indirect jump, or of other code that is in no map */
    REACH_PLAINLY,  /* the maps show jumps that lead there */
};

/* Whether the code at `from` can get to the function at `goal` by tail calls alone, without passing
   through the function `avoided`. The maps list the jumps of a function even while it is not
   traced. */
enum reach reach_by_jumps(uintptr_t from, uintptr_t goal, uint32_t avoided);

#endif
