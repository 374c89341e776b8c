/* A program or library whose values are asked for: its functions with sleds, and its DWARF. */
#ifndef SLED_TOOLS_VALUES_MODULE_H
#define SLED_TOOLS_VALUES_MODULE_H

#include "common/abi/map.h"
#include "common/text/glob.h"
#include "elf/debug_ranges.h"
#include "elf/debug_start.h"
#include "elf/symbols.h"
#include "values/convention.h"

struct value_module {
    const char *file;
    const char *path; /* the process's name for it */
    Elf *elf;
    const struct convention *convention;
    ARRAY(struct sled_function) functions; /* in the order of the map */

    /* The rest is read when it is first needed. */
    bool has_sought_dwarf;
    Elf *debug_elf, *shared_elf; /* a separate debug file, and the one that dwz made */
    Dwarf *dwarf, *shared_dwarf;
    const char *dwarf_problem; /* with its remedy; NULL if there just is none */
    debug_ranges units;
    struct debug_starts starts;
    struct definitions definitions;
    bool has_sought_symbols;
    struct symbols *symbols;
};

/* Returns NULL, or why it cannot be read. Close it either way. */
const char *value_module_open(struct value_module *module, const char *file, const char *path);
void value_module_close(struct value_module *module);

/* Calls `visit` with each of the function's names, as globs see them. */
void value_module_visit_names(const struct value_module *module,
                              const struct sled_function *function,
                              void (*visit)(const struct sled_glob_subject *subject, void *context),
                              void *context);

/* With names=no, from the symbols; "" if it is unknown. */
const char *value_module_name(struct value_module *module, const struct sled_function *function);

/* Returns NULL, or a phrase to follow the function's name: why it has no entry, and the remedy. */
const char *value_module_find_entry(struct value_module *module,
                                    const struct sled_function *function, Dwarf_Die *entry);

#endif
