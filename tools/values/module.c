/* Reads the map at once, and of the DWARF only the units that hold the functions asked about. */
#include "values/module.h"

#include "elf/demangle.h"
#include "elf/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#define COMPRESSED_BY_ZSTD 2

static const struct convention *convention_of(unsigned elf_machine)
{
    if (elf_machine == EM_X86_64)
        return &convention_x86_64;
    return elf_machine == EM_AARCH64 ? &convention_aarch64 : NULL;
}

static const char *read_records(struct value_module *module, Elf_Scn *section, uint64_t address)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    struct sled_function function;

    if (!data || !data->d_buf || (uintptr_t)data->d_buf % sizeof(uint32_t))
        return "its sled map cannot be read; give the program or library itself";
    struct sled_map_cursor cursor = {data->d_buf, data->d_size, address, 0};

    for (enum sled_map_status status;
         (status = sled_map_next(&cursor, &function)) != SLED_MAP_END;) {
        if (status == SLED_MAP_DAMAGED)
            return "its sled map is damaged";
        if (status == SLED_MAP_FUNCTION)
            *ARRAY_PUSH(&module->functions) = function;
    }
    return NULL;
}

const char *value_module_open(struct value_module *module, const char *file, const char *path)
{
    const char *problem = NULL;
    GElf_Ehdr head;
    GElf_Shdr header;

    *module =
        (struct value_module){.file = file, .path = path, .elf = elf_file_open(file, &problem)};
    if (!module->elf)
        return problem;
    if (!gelf_getehdr(module->elf, &head) || (head.e_type != ET_EXEC && head.e_type != ET_DYN))
        return "not a linked program or library";
    if (head.e_ident[EI_CLASS] != ELFCLASS64 || head.e_ident[EI_DATA] != ELFDATA2LSB ||
        !(module->convention = convention_of(head.e_machine)))
        return "it is for a processor that this version does not support";
    if (!elf_has_section_names(module->elf))
        return "it has no section headers, by which to find its map";
    for (Elf_Scn *section = NULL; !problem && (section = elf_nextscn(module->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_size &&
            strcmp(elf_section_name(module->elf, &header), SLED_SECTION_RECORDS) == 0)
            problem = read_records(module, section, header.sh_addr);
    return problem;
}

void value_module_close(struct value_module *module)
{
    symbols_close(module->symbols);
    definitions_free(&module->definitions);
    debug_starts_free(&module->starts);
    free(module->units.items);
    free(module->functions.items);
    dwarf_end(module->dwarf);
    dwarf_end(module->shared_dwarf);
    elf_end(module->shared_elf);
    elf_end(module->debug_elf);
    elf_end(module->elf);
}

void value_module_visit_names(const struct value_module *module,
                              const struct sled_function *function,
                              void (*visit)(const struct sled_glob_subject *subject, void *context),
                              void *context)
{
    for (const char *name = function->name; name; name = sled_function_next_name(function, name)) {
        char *demangled = demangle_or_null(name);

        visit(&(struct sled_glob_subject){name, demangled, module->path}, context);
        free(demangled);
    }
}

const char *value_module_name(struct value_module *module, const struct sled_function *function)
{
    if (*function->name)
        return function->name;
    if (!module->has_sought_symbols)
        module->symbols = symbols_of_module(module->elf, module->file);
    module->has_sought_symbols = true;

    const char *name = symbols_name_at(module->symbols, function->address);

    return name ? name : "";
}

static bool needs_zstd(Elf *elf)
{
    GElf_Chdr head;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &head) && head.ch_type == COMPRESSED_BY_ZSTD)
            return true;
    return false;
}

static bool may_have_units(Elf *elf)
{
    return debug_has_units(elf) || needs_zstd(elf);
}

/* libdw finds dwz's file by an absolute name or a build id, but not from the module's folder. */
static void open_shared_file(struct value_module *module)
{
    const char *name, *problem;
    const void *build_id;
    const ssize_t size = dwelf_dwarf_gnu_debugaltlink(module->dwarf, &name, &build_id);

    if (size <= 0 || dwarf_getalt(module->dwarf))
        return;
    char *folder = realpath(module->file, NULL);

    if (folder) {
        char *path = xalloc_format("%.*s/%s", (int)(strrchr(folder, '/') - folder), folder, name);

        module->shared_elf = debug_file_search(
            &(struct debug_search){path, build_id, (size_t)size, .will_do = elf_has_section_names},
            &problem);
        free(path);
    }
    free(folder);
    if (module->shared_elf)
        module->shared_dwarf = dwarf_begin_elf(module->shared_elf, DWARF_C_READ, NULL);
    if (module->shared_dwarf)
        dwarf_setalt(module->dwarf, module->shared_dwarf);
    else
        module->dwarf_problem = "has debug information whose shared part, made by dwz, is missing; "
                                "install the file that .gnu_debugaltlink names";
}

static void open_dwarf(struct value_module *module)
{
    Elf *elf = module->elf;
    Dwarf_Die die;

    module->has_sought_dwarf = true;
    if (!may_have_units(elf) &&
        !(elf = module->debug_elf = debug_file_of(module->elf, module->file, may_have_units)))
        return;
    if (!debug_has_units(elf) || !(module->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL))) {
        module->dwarf_problem = "has debug information that is compressed with zstd, which this "
                                "libelf cannot read; run objcopy --compress-debug-sections=zlib";
        return;
    }
    open_shared_file(module);
    module->definitions.dwarf = module->dwarf;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(module->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        debug_ranges_add(&module->units, &die);
    debug_ranges_sort(&module->units);
}

struct name_search {
    const char *name;
    Dwarf_Die *found;
};

static int take_by_name(Dwarf_Die *function, void *argument)
{
    const struct name_search *search = argument;
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

    if ((!name && !(name = dwarf_diename(function))) || strcmp(name, search->name) != 0 ||
        dwarf_hasattr(function, DW_AT_low_pc) || dwarf_hasattr(function, DW_AT_ranges))
        return DWARF_CB_OK;
    *search->found = *function;
    return DWARF_CB_ABORT;
}

const char *value_module_find_entry(struct value_module *module,
                                    const struct sled_function *function, Dwarf_Die *entry)
{
    static const char none[] = "has no debug information; build it with -g";
    Dwarf_Die split = {0};
    uint8_t type = 0;

    if (!module->has_sought_dwarf)
        open_dwarf(module);
    if (module->dwarf_problem)
        return module->dwarf_problem;
    Dwarf_Die *unit = debug_ranges_find(&module->units, function->address);

    if (!unit)
        return none;
    const Dwarf_Die *found = debug_start_function(&module->starts, unit, function->address);

    if (found) {
        *entry = *found;
        return NULL;
    }
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && !split.addr)
        return "has its debug information in a .dwo file that is missing; keep those where they "
               "were built";
    /* The entry of a function that was folded into a call of its twin has no address. */
    return dwarf_getfuncs(type == DW_UT_skeleton ? &split : unit, take_by_name,
                          &(struct name_search){value_module_name(module, function), entry}, 0) > 0
               ? NULL
               : none;
}
