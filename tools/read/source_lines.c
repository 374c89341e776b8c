/* Reads line tables. */
#include "read/source_lines.h"

#include "elf/debug_start.h"
#include "read/debug_units.h"
#include "util/cli.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

struct module_lines {
    bool sought, has_warned;
    struct debug_units units;
    struct debug_starts starts;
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

static void open_module(struct module_lines *module, const struct binary *binary,
                        struct debug_places places)
{
    const char *problem = debug_units_open(&module->units, binary, places);

    module->sought = true;
    module->has_warned = !module->units.dwarf;
    if (module->units.dwarf)
        return;
    if (module->units.elf)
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

    Dwarf_Die *unit = debug_ranges_find(&module->units.ranges, function->address);
    const struct debug_place place =
        unit ? debug_start_find(&module->starts, unit, function->address)
             : (struct debug_place){NULL, 0};

    if (place.file && place.line > 0)
        return (struct source_line){keep_file(lines, unit, place.file), (uint32_t)place.line};
    if (!module->has_warned)
        cli_warn("%s: some functions have no lines; compile their files with -g", binary->path);
    module->has_warned = true;
    return (struct source_line){"", 0};
}

void source_lines_close(struct source_lines *lines)
{
    for (size_t i = 0; i < lines->functions->binaries.count; i++) {
        debug_units_close(&lines->modules[i].units);
        debug_starts_free(&lines->modules[i].starts);
    }
    string_pool_free(&lines->files);
    free(lines);
}
