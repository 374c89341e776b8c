/* Reads line tables with libdw, which unlike libdwfl never asks a server for a file. */
#include "read/source_lines.h"

#include "elf/debug_file.h"
#include "elf/debug_start.h"
#include "elf/debug_zstd.h"
#include "util/cli.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

/* Code of one compilation unit. .debug_aranges would say the same, but it is optional. */
struct range {
    Dwarf_Addr start, end;
    Dwarf_Die unit;
};

struct module_lines {
    bool sought, has_warned;
    Elf *elf;
    struct debug_expansion expansion;
    Dwarf *dwarf;
    struct debug_starts starts;
    ARRAY(struct range) ranges;
};

struct source_lines {
    const struct functions *functions;
    struct string_pool files;
    struct module_lines modules[];
};

struct source_lines *source_lines_open(const struct functions *functions)
{
    struct source_lines *lines =
        xalloc_zeroed(1, sizeof *lines + functions->binaries.count * sizeof *lines->modules);

    lines->functions = functions;
    return lines;
}

static bool has_units(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    const bool found = dwarf && dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0;

    dwarf_end(dwarf);
    return found;
}

static bool may_have_lines(Elf *elf)
{
    return debug_is_compressed(elf) || has_units(elf);
}

static int by_start(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static int against_range(const void *key, const void *item)
{
    const Dwarf_Addr address = *(const uint64_t *)key;
    const struct range *range = item;

    return (address >= range->end) - (address < range->start);
}

static void list_ranges(struct module_lines *module)
{
    struct range range;
    Dwarf_Addr base;

    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(module->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;)
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
            /* Linkers put discarded code at 0 or 1. */
            if (range.start > 1 && range.end > range.start)
                *ARRAY_PUSH(&module->ranges) = range;
    if (module->ranges.count)
        qsort(module->ranges.items, module->ranges.count, sizeof range, by_start);
}

static void open_module(struct module_lines *module, const struct binary *binary,
                        struct debug_places places)
{
    const struct debug_search search = {binary->path, binary->build_id, binary->build_id_size,
                                        places, may_have_lines};
    const char *problem = NULL;

    module->sought = true;
    if (binary->build_id_size)
        module->elf = debug_file_search(&search, &problem);
    if (module->elf && debug_expand_zstd(module->elf, &module->expansion) && has_units(module->elf))
        module->dwarf = dwarf_begin_elf(module->elf, DWARF_C_READ, NULL);
    module->has_warned = !module->dwarf;
    if (module->dwarf)
        list_ranges(module);
    else if (module->elf)
        cli_warn("%s: no lines: its debug information is damaged, or compressed with neither zlib "
                 "nor zstd; link it again with -Wl,--compress-debug-sections=none",
                 binary->path);
    else if (binary->is_yaml_map)
        cli_warn("%s: no lines: a YAML map has none; give --map the program itself", binary->path);
    else if (!binary->build_id_size)
        cli_warn("%s: no lines: it has no build id to tell whether it has changed; link it with "
                 "-Wl,--build-id",
                 binary->path);
    else if (!problem)
        cli_warn("%s: no lines: it has no debug information; compile it with -g, or name its debug "
                 "file with --binary",
                 binary->path);
    else
        cli_warn("%s: no lines: %s; %s", binary->path, problem,
                 places.count ? "nothing that --binary names has its build id either"
                              : "name the build that was traced with --binary");
}

static const char *keep_file(struct source_lines *lines, Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder =
        *file == '/' ? NULL : dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    char *path = xalloc_format("%s%s%s", folder ? folder : "", folder ? "/" : "", file);
    const char *kept = string_pool_add(&lines->files, path, strlen(path));

    free(path);
    return kept;
}

struct source_line source_lines_find(struct source_lines *lines, uint32_t index)
{
    const struct function *function = &lines->functions->all.items[index];
    const struct binary *binary = &lines->functions->binaries.items[function->binary];
    struct module_lines *module = &lines->modules[function->binary];

    if (!function->binary)
        return (struct source_line){"", 0};
    if (!module->sought)
        open_module(module, binary, lines->functions->places);

    struct range *range = module->ranges.count
                              ? bsearch(&function->address, module->ranges.items,
                                        module->ranges.count, sizeof *range, against_range)
                              : NULL;
    const struct debug_place place =
        range ? debug_start_find(&module->starts, &range->unit, function->address)
              : (struct debug_place){NULL, 0};

    if (place.file && place.line > 0)
        return (struct source_line){keep_file(lines, &range->unit, place.file),
                                    (uint32_t)place.line};
    if (!module->has_warned)
        cli_warn("%s: some functions have no lines; compile their files with -g", binary->path);
    module->has_warned = true;
    return (struct source_line){"", 0};
}

void source_lines_close(struct source_lines *lines)
{
    for (size_t i = 0; i < lines->functions->binaries.count; i++) {
        dwarf_end(lines->modules[i].dwarf);
        elf_end(lines->modules[i].elf);
        debug_expansion_free(&lines->modules[i].expansion);
        debug_starts_free(&lines->modules[i].starts);
        free(lines->modules[i].ranges.items);
    }
    string_pool_free(&lines->files);
    free(lines);
}
