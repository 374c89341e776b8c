/* Finds code by its address, and takes sleds and names from it. */
#include "map/elf_sections.h"

#include <stdlib.h>

static int compare_with_address(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct section *section = item;

    return address < section->address ? -1 : address - section->address >= section->size;
}

const struct section *map_elf_code(const struct elf_map_reader *reader, uint64_t address,
                                   uint64_t size)
{
    if (reader->code.count == 0)
        return NULL;
    const struct section *code = bsearch(&address, reader->code.items, reader->code.count,
                                         sizeof *code, compare_with_address);

    return code && size <= code->size - (address - code->address) ? code : NULL;
}

struct map_sled *map_elf_add_sled(struct map *map, const struct section *code, uint64_t address,
                                  uint64_t end)
{
    const uint64_t available = end - address;
    struct map_sled *sled = ARRAY_PUSH(&map->sleds);

    *sled = (struct map_sled){
        .place = map_elf_place(code, address),
        .version = MAP_XRAY_VERSION,
        .code_size = (uint8_t)(available < sizeof sled->code ? available : sizeof sled->code),
    };
    memcpy(sled->code, code->bytes + (address - code->address), sled->code_size);
    return sled;
}

static struct symbols *open_symbols(const struct elf_map_reader *reader)
{
    if (reader->is_object)
        return symbols_of_object(reader->elf, reader->addresses, reader->section_count);
    return symbols_of_module(reader->elf, reader->map->path);
}

const char *map_elf_name(struct elf_map_reader *reader, const char *name, uint64_t address)
{
    if (name[0] == '\0') {
        if (!reader->sought_symbols)
            reader->symbols = open_symbols(reader);
        reader->sought_symbols = true;
        name = symbols_name_at(reader->symbols, address);
    }
    return name ? string_pool_add(&reader->map->strings, name, strlen(name)) : "";
}
