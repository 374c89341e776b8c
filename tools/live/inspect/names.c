/* Tries the symbols, the debug file's symbols, the sled map, and last what libdw finds in memory.
 */
#include "live/inspect/names.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#include "common/abi/map.h"
#include "common/abi/module_search.h"
#include "elf/demangle.h"
#include "elf/symbols.h"
#include "util/keymap.h"

enum {
    LARGEST_MAP = 1 << 30,
};

struct module_names {
    bool is_open;
    bool has_sought_lines;
    Elf *elf;
    Elf *debug_file; /* NULL if it has no separate one */
    struct symbols *symbols;
    Dwarf *dwarf;
    unsigned char *map;
    ARRAY(struct mapped_code) mapped; /* by address */
};

struct names {
    const struct loaded *loaded;
    struct module_names *modules;
    struct keymap by_address; /* to an index in `known`, plus 1 */
    ARRAY(source_places) known;
};

struct names *names_open(const struct loaded *loaded)
{
    struct names *names = xalloc_zeroed(1, sizeof *names);

    names->loaded = loaded;
    names->modules = xalloc_zeroed(loaded->modules.count, sizeof *names->modules);
    return names;
}

void names_close(struct names *names)
{
    for (size_t i = 0; i < names->loaded->modules.count; i++) {
        const struct module_names *module = &names->modules[i];

        dwarf_end(module->dwarf);
        elf_end(module->debug_file);
        symbols_close(module->symbols);
        free(module->map);
        free(module->mapped.items);
    }
    for (size_t i = 0; i < names->known.count; i++)
        lines_free(&names->known.items[i]);
    free(names->known.items);
    keymap_free(&names->by_address);
    free(names->modules);
    free(names);
}

/* Its bytes are to be freed; they are NULL if there is none. */
static struct sled_map_cursor copy_map(const struct loaded_module *module)
{
    struct sled_module_descriptor descriptor;
    struct sled_found_module found;

    if (!loaded_find_sleds(module, &found) ||
        !memory_map_read(module->memory, found.descriptor, &descriptor, sizeof descriptor))
        return (struct sled_map_cursor){0};

    const uint64_t low = found.descriptor + offsetof(struct sled_module_descriptor, before) +
                         (uint64_t)(int64_t)descriptor.before;
    const uint64_t high = found.descriptor + offsetof(struct sled_module_descriptor, after) +
                          (uint64_t)(int64_t)descriptor.after;

    if (high - low > LARGEST_MAP)
        return (struct sled_map_cursor){0};

    unsigned char *bytes = xalloc_zeroed(high - low, 1);
    const bool is_read = memory_map_read(module->memory, low, bytes, high - low);

    return (struct sled_map_cursor){bytes, is_read ? high - low : 0, low, 0};
}

static int lower_first(const void *one, const void *other)
{
    const uint64_t a = ((const struct mapped_code *)one)->low;
    const uint64_t b = ((const struct mapped_code *)other)->low;

    return (a > b) - (a < b);
}

static void read_map(struct module_names *names, const struct loaded_module *module)
{
    struct sled_map_cursor cursor = copy_map(module);
    struct sled_function function;
    enum sled_map_status status;

    names->map = (unsigned char *)cursor.bytes;
    while (names->map && (status = sled_map_next(&cursor, &function)) != SLED_MAP_END &&
           status != SLED_MAP_DAMAGED) {
        if (status != SLED_MAP_FUNCTION || !function.sled_count)
            continue;

        const uint64_t entry = sled_function_site(&function, 0).address;

        *ARRAY_PUSH(&names->mapped) = (struct mapped_code){
            function.address,    function.code_size, function.record_address, entry,
            function.frame_size, function.name};
        if (function.cold_size)
            *ARRAY_PUSH(&names->mapped) = (struct mapped_code){
                function.cold_address, function.cold_size, function.record_address, entry,
                function.frame_size,   function.name};
    }
    if (names->mapped.count)
        qsort(names->mapped.items, names->mapped.count, sizeof(struct mapped_code), lower_first);
}

/* As the process sees its files, which differs in a container. */
static Elf *find_debug_file_inside(const struct loaded_module *module, Elf *elf)
{
    const void *build_id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &build_id);
    const char *problem = NULL;

    if (size <= 0 || *module->path != '/')
        return NULL;

    char *system = xalloc_format("/proc/%d/root/usr/lib/debug", module->memory->thread);
    /* After chroot, the kernel's path is from outside. */
    char *outside =
        xalloc_format("%.*s", (int)(strrchr(module->path, '/') - module->path), module->path);
    char *beside = xalloc_format("/proc/%d/root%s", module->memory->thread, outside);
    const char *folders[] = {system, beside, outside};
    const struct debug_search search = {
        module->path, build_id, (size_t)size, {folders, SLED_COUNT(folders)}, lines_are_in};
    Elf *found = debug_file_search(&search, &problem);

    free(system);
    free(outside);
    free(beside);
    return found;
}

static struct module_names *names_of(const struct names *names, const struct loaded_module *module)
{
    struct module_names *own = &names->modules[module - names->loaded->modules.items];
    Dwarf_Addr bias;

    if (own->is_open)
        return own;
    own->is_open = true;
    own->elf = dwfl_module_getelf(module->dwfl, &bias);
    if (own->elf && !lines_are_in(own->elf)) {
        own->debug_file = debug_file_of(own->elf, module->path, lines_are_in);
        if (!own->debug_file)
            own->debug_file = find_debug_file_inside(module, own->elf);
    }
    if (own->debug_file)
        own->symbols = symbols_of_module(own->debug_file, module->path);
    if (own->elf && !own->symbols)
        own->symbols = symbols_of_module(own->elf, module->path);
    if (module->has_sleds)
        read_map(own, module);
    return own;
}

static int compare_to_code(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct mapped_code *code = item;

    return address < code->low ? -1 : address - code->low >= code->size;
}

const struct mapped_code *names_mapped(struct names *names, uint64_t address)
{
    const struct loaded_module *module = loaded_module_at(names->loaded, address);
    const struct module_names *own = module ? names_of(names, module) : NULL;

    return own && own->mapped.count ? bsearch(&address, own->mapped.items, own->mapped.count,
                                              sizeof(struct mapped_code), compare_to_code)
                                    : NULL;
}

/* libdw also offers the nearest label before an address, which may be anything. */
static const char *covering_symbol(const struct loaded_module *module, uint64_t address,
                                   GElf_Off *offset)
{
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(module->dwfl, address, offset, &symbol, NULL, NULL, NULL);

    return name && *offset < symbol.st_size ? name : NULL;
}

const char *names_function(struct names *names, uint64_t address)
{
    const struct loaded_module *module = loaded_module_at(names->loaded, address);
    const struct mapped_code *code = names_mapped(names, address);
    GElf_Off offset;

    if (!module)
        return NULL;

    const struct symbols *symbols = names_of(names, module)->symbols;
    const char *name = symbols_name_at(symbols, address - module->bias);

    if (!name && code && *code->name)
        return code->name;
    return symbols ? name : covering_symbol(module, address, &offset);
}

/* Without the version that a symbol table may add. Free it. */
static char *readable(const char *linker_name)
{
    char *plain = xalloc_format("%.*s", (int)strcspn(linker_name, "@"), linker_name);
    char *name = demangle(plain);

    free(plain);
    return name;
}

char *names_variable(const struct names *names, uint64_t address)
{
    const struct loaded_module *module = loaded_module_at(names->loaded, address);
    GElf_Off offset = 0;
    const char *symbol = module ? covering_symbol(module, address, &offset) : NULL;
    char *name = symbol ? readable(symbol) : NULL;

    if (!name || !offset)
        return name;

    char *within = xalloc_format("%s+%ju", name, (uintmax_t)offset);

    free(name);
    return within;
}

static source_places find_places(struct names *names, uint64_t address)
{
    const struct loaded_module *module = loaded_module_at(names->loaded, address);
    struct module_names *own = module ? names_of(names, module) : NULL;
    const char *function = names_function(names, address);

    if (own && own->elf && !own->has_sought_lines) {
        own->dwarf =
            dwarf_begin_elf(own->debug_file ? own->debug_file : own->elf, DWARF_C_READ, NULL);
        own->has_sought_lines = true;
    }

    const source_places places =
        lines_at(own ? own->dwarf : NULL, own ? address - module->bias : 0);
    struct source_place *real = &places.items[places.count - 1];

    /* As the other tools name it, which for a clone is not as the source does. */
    if (function) {
        free(real->function);
        real->function = readable(function);
    }
    return places;
}

source_places names_places(struct names *names, uint64_t address)
{
    if (!keymap_get(&names->by_address, address)) {
        const source_places places = find_places(names, address);

        *ARRAY_PUSH(&names->known) = places;
        keymap_put(&names->by_address, address, (uint32_t)names->known.count);
    }
    return names->known.items[keymap_get(&names->by_address, address) - 1];
}
