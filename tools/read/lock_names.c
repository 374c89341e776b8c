/* Looks an address up among the variables of a trace's modules, each read when first needed. */
#include "read/lock_names.h"

#include "elf/demangle.h"
#include "elf/symbols.h"
#include "util/cli.h"

#include <inttypes.h>
#include <stdlib.h>

/* A trace does not say where a module ends. None is taken to be longer than this. */
#define LONGEST_MODULE (UINT64_C(1) << 36)

struct module_variables {
    bool is_sought;
    struct symbols *symbols;
    const char *problem; /* why it was not read, until that has been said */
};

struct lock_names {
    const struct functions *functions;
    size_t count;
    struct module_variables modules[];
};

struct lock_names *lock_names_open(const struct functions *functions)
{
    const size_t count = functions->binaries.count;
    struct lock_names *names = xalloc_zeroed(1, sizeof *names + count * sizeof *names->modules);

    names->functions = functions;
    names->count = count;
    return names;
}

static const struct symbols *variables_of(struct lock_names *names, uint32_t index)
{
    const struct binary *binary = &names->functions->binaries.items[index];
    struct module_variables *module = &names->modules[index];

    if (!module->is_sought && binary->build_id_size)
        module->symbols = symbols_open_variables(
            (struct debug_search){binary->path, binary->build_id, binary->build_id_size,
                                  names->functions->places, NULL},
            &module->problem);
    module->is_sought = true;
    return module->symbols;
}

static void warn_if_unread(struct lock_names *names, uint32_t index)
{
    struct module_variables *module = &names->modules[index];

    if (module->problem)
        cli_warn("%s: no names of locks: %s; name the build that was traced with --binary",
                 names->functions->binaries.items[index].path, module->problem);
    module->problem = NULL;
}

static char *name_in(const struct symbols *symbols, uint64_t address)
{
    const uint64_t offset = symbols_offset_of(symbols, address);
    char *name = demangle(symbols_name_at(symbols, address));

    if (!offset)
        return name;

    char *whole = xalloc_format("%s+0x%" PRIx64, name, offset);

    free(name);
    return whole;
}

char *lock_names_find(struct lock_names *names, const struct trace *trace, uint64_t address)
{
    const struct trace_module *found = NULL, *nearest = NULL;

    for (size_t i = 0; i < trace->modules.count; i++) {
        const struct trace_module *module = &trace->modules.items[i];
        const uint64_t bias = module->id.load_bias;

        if (address < bias || address - bias >= LONGEST_MODULE)
            continue;
        if (!nearest || bias > nearest->id.load_bias)
            nearest = module;
        if (!symbols_name_at(variables_of(names, module->binary), address - bias))
            continue;
        /* One library was loaded where another had been, and either may be meant. */
        if (found && (found->binary != module->binary || found->id.load_bias != bias))
            return NULL;
        found = module;
    }
    if (found)
        return name_in(variables_of(names, found->binary), address - found->id.load_bias);
    if (nearest)
        warn_if_unread(names, nearest->binary);
    return NULL;
}

void lock_names_close(struct lock_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        symbols_close(names->modules[i].symbols);
    free(names);
}
