/* Decodes XRay's entries, one for each sled, and groups them into functions. */
#include "map/xray/xray_section.h"

#include <inttypes.h>
#include <sys/param.h>

#include "map/xray/xray_relocations.h"

struct entry {
    uint64_t address;
    uint64_t function;
    uint8_t kind; /* enum map_kind */
    uint8_t always;
    uint8_t version;
    uint8_t padding[13];
};
SLED_ASSERT_SIZE(struct entry, 32);

static struct entry entry_at(const struct section *entries, size_t offset)
{
    struct entry entry;

    memcpy(&entry, entries->bytes + offset, sizeof entry);
    if (entry.version >= MAP_XRAY_VERSION) {
        entry.address += entries->address + offset;
        entry.function += entries->address + offset + offsetof(struct entry, function);
    }
    return entry;
}

static const struct map_encoding *encoding_of(uint16_t machine, enum map_kind kind)
{
    const struct xray_target *target = xray_target_find(machine);

    if (!target)
        return NULL;
    if (kind == MAP_CUSTOM_EVENT)
        return &target->custom_event;
    if (kind == MAP_TYPED_EVENT)
        return &target->typed_event;
    return kind == MAP_EXIT ? &target->exit : &target->entry;
}

/* The function whose entries are being read. Ids step whenever the function's address changes. */
static struct map_function *function_at(struct elf_map_reader *reader, const struct section *code,
                                        uint64_t address)
{
    struct map *map = reader->map;
    const struct map_place place = map_elf_place(code, address);
    struct map_function *last =
        map->functions.count ? &map->functions.items[map->functions.count - 1] : NULL;

    if (last && last->source == MAP_XRAY && last->member == reader->member &&
        last->place.section == place.section && last->place.address == place.address)
        return last;
    const char *name = map_elf_name(reader, "", address);
    const uint64_t size = symbols_size_from(reader->symbols, address);

    last = ARRAY_PUSH(&map->functions);
    *last = (struct map_function){
        .id = ++map->last_ids[MAP_XRAY],
        .source = MAP_XRAY,
        .size = (uint32_t)MIN(size, UINT32_MAX),
        .place = place,
        .first_sled = map->sleds.count,
        .name = name,
        .member = reader->member,
    };
    return last;
}

/* A map that was copied out of its program has no code, so any address but 0 will do. */
static const struct section *code_at(const struct elf_map_reader *reader, uint64_t address,
                                     struct section *absent)
{
    if (reader->code.count > 0 || reader->is_object)
        return map_elf_code(reader, address, 1);
    *absent = (struct section){.address = address, .bytes = ""};
    return address ? absent : NULL;
}

static bool add_entry(struct elf_map_reader *reader, struct entry entry)
{
    struct section absent[2];
    const struct section *start = code_at(reader, entry.function, &absent[0]);
    const struct section *code = code_at(reader, entry.address, &absent[1]);

    if (!start || !code || entry.kind >= MAP_XRAY_KINDS)
        return false;
    struct map_function *function = function_at(reader, start, entry.function);
    struct map_sled *sled =
        map_elf_add_sled(reader->map, code, entry.address, code->address + code->size);

    sled->kind = entry.kind;
    sled->encoding = code->size ? encoding_of(reader->machine, sled->kind) : NULL;
    sled->always = entry.always != 0;
    sled->version = entry.version;
    function->sled_count++;
    function->record_size += (uint32_t)sizeof entry;
    return true;
}

void map_read_xray_section(struct elf_map_reader *reader, const struct section *entries)
{
    size_t offset = 0;

    if (!reader->is_object)
        xray_relocate_as_loaded(reader, entries);
    while (entries->size - offset >= sizeof(struct entry) &&
           add_entry(reader, entry_at(entries, offset)))
        offset += sizeof(struct entry);
    if (offset == 0 && reader->code.count == 0 && !reader->is_object)
        PROBLEM(reader, "its " XRAY_MAP_SECTION " is damaged, or was copied without the "
                        "relocations that fill it in; give the program or library itself");
    else if (offset < entries->size)
        PROBLEM(reader,
                "damaged: a bad entry at offset 0x%zx of section %zu (" XRAY_MAP_SECTION
                "); the %" PRIu64 " bytes from there on are not read",
                offset, entries->index, entries->size - offset);
}
