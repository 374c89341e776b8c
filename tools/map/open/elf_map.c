/* Reads the map of an executable, a shared library or an object. An object's sections are first
   given addresses and its records relocated, as a linker would, so that all three read alike. */
#include "map/open/elf_map.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <stdlib.h>

#include "elf/elf_file.h"
#include "map/xray/xray_relocations.h"
#include "map/xray/xray_section.h"

bool map_is_elf(struct bytes bytes)
{
    return bytes_start_with(bytes, ELFMAG);
}

static bool claim_bytes(struct elf_map_reader *reader, size_t index, const GElf_Shdr *header)
{
    if (bytes_hold(reader->file, header->sh_offset, header->sh_size) &&
        header->sh_size <= reader->unclaimed_bytes) {
        reader->unclaimed_bytes -= header->sh_size;
        return true;
    }
    PROBLEM(reader,
            "damaged: section %zu (%s) claims %" PRIu64 " bytes at 0x%" PRIx64
            ", which do not fit in the file",
            index, elf_section_name(reader->elf, header), header->sh_size, header->sh_offset);
    return false;
}

static void add_section(struct elf_map_reader *reader, size_t index, const GElf_Shdr *header)
{
    const char *name = elf_section_name(reader->elf, header);
    const enum map_source source = strcmp(name, XRAY_MAP_SECTION) == 0 ? MAP_XRAY : MAP_SLED;
    const bool is_records = source == MAP_XRAY || strcmp(name, SLED_SECTION_RECORDS) == 0;
    const bool has_bytes = header->sh_type != SHT_NOBITS;
    const uint64_t free_address = reader->file.size - reader->unclaimed_bytes;

    reader->has_lto |= strncmp(name, ".gnu.lto_", strlen(".gnu.lto_")) == 0;
    if (reader->before == 0 && strcmp(name, SLED_SECTION_BEFORE) == 0)
        reader->before = header->sh_addr;
    if (reader->after == 0 && strcmp(name, SLED_SECTION_AFTER) == 0)
        reader->after = header->sh_addr;
    if (is_records && !has_bytes)
        PROBLEM(reader, "a separate debug file holds no map; give the program or library itself");
    if (!has_bytes || header->sh_size == 0 || !(is_records || header->sh_flags & SHF_EXECINSTR) ||
        !claim_bytes(reader, index, header))
        return;
    struct section section = {
        .address = reader->is_object ? free_address : header->sh_addr,
        .size = header->sh_size,
        .bytes = reader->file.start + header->sh_offset,
        .index = index,
        .source = source,
    };

    reader->addresses[index] = section.address;
    if (is_records) {
        section.bytes = memcpy(xalloc_resize(NULL, section.size, 1), section.bytes, section.size);
        *ARRAY_PUSH(&reader->records) = section;
        return;
    }
    if (reader->is_object)
        section.name = string_pool_add(&reader->map->strings, name, strnlen(name, UINT16_MAX));
    *ARRAY_PUSH(&reader->code) = section;
}

static int compare_addresses(const void *left, const void *right)
{
    const struct section *a = left;
    const struct section *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static int compare_with_index(const void *index, const void *section)
{
    const size_t a = *(const GElf_Word *)index;
    const size_t b = ((const struct section *)section)->index;

    return (a > b) - (a < b);
}

static void find_sections(struct elf_map_reader *reader)
{
    GElf_Shdr header;

    /* Whatever is in no section of code must not seem to be. */
    reader->addresses = xalloc_zeroed(reader->section_count, sizeof *reader->addresses);
    for (size_t i = 0; i < reader->section_count; i++) {
        reader->addresses[i] = reader->file.size;
        if (gelf_getshdr(elf_getscn(reader->elf, i), &header))
            add_section(reader, i, &header);
    }
    if (reader->code.count > 0)
        qsort(reader->code.items, reader->code.count, sizeof(struct section), compare_addresses);
}

static bool relocate_word(const struct elf_map_reader *reader,
                          const struct elf_symbol_table *symbols, const GElf_Rela *relocation,
                          const struct section *records)
{
    const bool is_xray = records->source == MAP_XRAY;
    const size_t size = is_xray ? sizeof(uint64_t) : sizeof(uint32_t);
    const uint32_t type = is_xray ? xray_target_find(reader->machine)->relative_relocation
                                  : reader->target->relative_relocation;
    const bool is_absolute =
        is_xray && xray_relocation_is_absolute(reader->machine, GELF_R_TYPE(relocation->r_info));
    struct elf_symbol symbol;

    if ((GELF_R_TYPE(relocation->r_info) != type && !is_absolute) ||
        !bytes_hold((struct bytes){records->bytes, records->size}, relocation->r_offset, size) ||
        !elf_symbol_at(symbols, GELF_R_SYM(relocation->r_info), &symbol) ||
        symbol.section >= reader->section_count)
        return false;
    const uint64_t word = reader->addresses[symbol.section] + symbol.value +
                          (uint64_t)relocation->r_addend -
                          (is_absolute ? 0 : records->address + relocation->r_offset);

    memcpy(records->bytes + relocation->r_offset, &word, size);
    return true;
}

static void relocate(struct elf_map_reader *reader)
{
    const struct elf_symbol_table symbols = elf_symbol_table(reader->elf, SHT_SYMTAB);
    GElf_Shdr header;
    GElf_Rela relocation;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        const struct section *records =
            bsearch(&header.sh_info, reader->records.items, reader->records.count, sizeof *records,
                    compare_with_index);

        if (!records || !claim_bytes(reader, elf_ndxscn(section), &header))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);

        /* Type 0 does nothing, on every target. */
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
            if (GELF_R_TYPE(relocation.r_info) != 0 &&
                !relocate_word(reader, &symbols, &relocation, records))
                PROBLEM(reader, "damaged: relocation %d of section %zu cannot be applied", i,
                        elf_ndxscn(section));
    }
}

static void add_sled(const struct elf_map_reader *reader, const struct sled_function *record,
                     struct sled_site site, const struct section *code, uint64_t end)
{
    static const enum map_kind kinds[SLED_KINDS] = {MAP_ENTRY, MAP_EXIT, MAP_TAIL, MAP_LANDING};
    const bool logs = site.kind == SLED_KIND_ENTRY && record->flags & SLED_RECORD_LOG_ARGUMENT;
    struct map_sled *sled = map_elf_add_sled(reader->map, code, site.address, end);

    sled->kind = logs ? MAP_ENTRY_WITH_ARGUMENT : kinds[site.kind];
    sled->encoding = &reader->target->unpatched[site.form];
    sled->always = record->flags & SLED_RECORD_ALWAYS;
}

static void add_function(struct elf_map_reader *reader, const struct sled_function *record)
{
    struct map *map = reader->map;
    const uint32_t id = ++map->last_ids[MAP_SLED];
    const struct section *hot = map_elf_code(reader, record->address, record->code_size);
    const struct section *cold =
        record->cold_size ? map_elf_code(reader, record->cold_address, record->cold_size) : hot;
    const size_t first_sled = map->sleds.count;
    const size_t first_other_name = map->other_names.count;

    if (!hot || !cold) {
        PROBLEM(reader, "damaged: function %" PRIu32 " (%s) is not within the file's code", id,
                record->name);
        return;
    }
    for (size_t i = 0; i < record->sled_count; i++) {
        const struct sled_site site = sled_function_site(record, i);

        if (site.kind >= SLED_KINDS)
            continue;
        if (record->sled_words[i] & SLED_WORD_IN_COLD_PART)
            add_sled(reader, record, site, cold, record->cold_address + record->cold_size);
        else
            add_sled(reader, record, site, hot, record->address + record->code_size);
    }
    for (const char *name = record->name; (name = sled_function_next_name(record, name));)
        *ARRAY_PUSH(&map->other_names) = string_pool_add(&map->strings, name, strlen(name));
    *ARRAY_PUSH(&map->functions) = (struct map_function){
        .id = id,
        .size = record->code_size,
        .cold_size = record->cold_size,
        .record_size = record->record_size,
        .place = map_elf_place(hot, record->address),
        .cold_place = map_elf_place(cold, record->cold_address),
        .first_sled = first_sled,
        .sled_count = map->sleds.count - first_sled,
        .name = map_elf_name(reader, record->name, record->address),
        .member = reader->member,
        .shared = record->flags & SLED_RECORD_SHARED,
        .first_other_name = first_other_name,
        .other_name_count = map->other_names.count - first_other_name,
    };
}

static void read_records(struct elf_map_reader *reader, const struct section *records)
{
    struct sled_map_cursor cursor = {(const unsigned char *)records->bytes, records->size,
                                     records->address, 0};
    struct sled_function record;
    enum sled_map_status status;

    if (!reader->is_object &&
        (records->address < reader->before || records->address >= reader->after))
        reader->map->is_scattered = true;
    while ((status = sled_map_next(&cursor, &record)) != SLED_MAP_END) {
        if (status == SLED_MAP_DAMAGED) {
            PROBLEM(reader,
                    "damaged: a bad record at offset 0x%zx of section %zu (%s); the %zu "
                    "bytes from there on are not read",
                    cursor.offset, records->index, SLED_SECTION_RECORDS,
                    cursor.size - cursor.offset);
            return;
        }
        if (status == SLED_MAP_NEWER)
            reader->newer_records++;
        else
            add_function(reader, &record);
    }
}

static bool is_supported(const struct elf_map_reader *reader, enum map_source source)
{
    if (source == MAP_SLED)
        return reader->target != NULL;
    return reader->is_usual && (!reader->is_object || xray_target_find(reader->machine));
}

static void keep_build_id(const struct elf_map_reader *reader)
{
    const void *build_id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(reader->elf, &build_id);

    if (size > 0 && (size_t)size <= sizeof reader->map->build_id) {
        memcpy(reader->map->build_id, build_id, (size_t)size);
        reader->map->build_id_size = (uint32_t)size;
    }
}

static void read_sections(struct elf_map_reader *reader)
{
    find_sections(reader);
    if (reader->records.count == 0 && reader->has_lto)
        PROBLEM(reader, "an LTO object has no code yet; link it with -flto -fplugin=sled.so, and "
                        "give the result");
    if (reader->records.count == 0)
        return;
    for (size_t i = 0; i < reader->records.count; i++) {
        if (!is_supported(reader, reader->records.items[i].source)) {
            PROBLEM(reader, "its map is for a processor that this version does not support");
            return;
        }
    }
    keep_build_id(reader);
    reader->map->found = reader->map->has_code = true;
    reader->map->has_sections |= reader->is_object;
    if (reader->is_object)
        relocate(reader);
    for (size_t i = 0; i < reader->records.count; i++)
        if (reader->records.items[i].source == MAP_SLED)
            read_records(reader, &reader->records.items[i]);
    for (size_t i = 0; i < reader->records.count; i++)
        if (reader->records.items[i].source == MAP_XRAY)
            map_read_xray_section(reader, &reader->records.items[i]);
    if (reader->newer_records > 0)
        PROBLEM(reader, "a newer plugin wrote %zu of its records; read them with its sledmap",
                reader->newer_records);
}

static void read_file(struct elf_map_reader *reader)
{
    GElf_Ehdr header;

    if (!reader->elf || !gelf_getehdr(reader->elf, &header)) {
        PROBLEM(reader, "damaged or cut short: its ELF header cannot be read");
    } else if (header.e_shoff == 0) {
        PROBLEM(reader, "no section headers, by which to find a map; give a copy that has them");
    } else if (elf_getshdrnum(reader->elf, &reader->section_count) != 0 ||
               reader->section_count == 0) {
        PROBLEM(reader,
                "damaged or cut short: its section headers at 0x%" PRIx64
                " do not fit in its %zu bytes",
                header.e_shoff, reader->file.size);
    } else if (!elf_has_section_names(reader->elf)) {
        PROBLEM(reader, "damaged: the names of its sections cannot be read");
    } else {
        reader->is_usual =
            header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB;
        reader->machine = header.e_machine;
        reader->is_object = header.e_type == ET_REL;
        reader->target = reader->is_usual ? map_target_find(header.e_machine) : NULL;
        read_sections(reader);
    }
}

void map_read_elf(struct map *map, struct bytes bytes, const char *member)
{
    elf_version(EV_CURRENT);
    struct elf_map_reader reader = {
        .map = map,
        .member = member,
        .file = bytes,
        .elf = elf_memory(bytes.start, bytes.size),
        .unclaimed_bytes = bytes.size,
    };

    read_file(&reader);
    for (size_t i = 0; i < reader.records.count; i++)
        free(reader.records.items[i].bytes);
    free(reader.records.items);
    free(reader.code.items);
    free(reader.addresses);
    symbols_close(reader.symbols);
    elf_end(reader.elf);
}
