/* The global functions of a process's modules. */
#ifndef SLED_TOOLS_LIVE_EXPORTS_H
#define SLED_TOOLS_LIVE_EXPORTS_H

#include "live/loaded.h"

struct code_range {
    uint64_t low;
    uint64_t high;
};

typedef ARRAY(struct code_range) code_ranges;

/* 0 if the module, which may be NULL, does not define it. */
uint64_t exports_address(const struct loaded_module *module, const char *name);
uint64_t exports_variable(const struct loaded_module *module, const char *name);

/* Adds the functions whose names match one of `globs`, which ends with NULL. */
void exports_add(const struct loaded_module *module, const char *const *globs, code_ranges *ranges);

/* Adds the functions of the module that those in `ranges` may jump to, from `first` on. Such a
   function runs with no frame of its caller's left on the stack. */
void exports_add_jumps(const struct loaded_module *module, code_ranges *ranges, size_t first);

bool ranges_hold(const code_ranges *ranges, uint64_t address);

#endif
