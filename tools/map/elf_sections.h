/* An ELF file while its maps are read: what the readers of Sled's records and XRay's share. */
#ifndef SLED_TOOLS_ELF_SECTIONS_H
#define SLED_TOOLS_ELF_SECTIONS_H

#include "elf/symbols.h"
#include "map/map.h"
#include "util/file_bytes.h"

struct section {
    uint64_t address;
    uint64_t size;
    char *bytes; /* code is in the file; records are a copy, aligned and relocated */
    size_t index;
    const char *name;       /* of an object's code only */
    enum map_source source; /* of records only */
};

struct elf_map_reader {
    struct map *map;
    const char *member;
    struct bytes file;
    Elf *elf;
    const struct map_target *target;
    uint16_t machine;
    bool is_usual; /* 64 bits, little-endian */
    bool is_object;
    size_t section_count;
    uint64_t *addresses;           /* by section index */
    ARRAY(struct section) code;    /* in order of address */
    ARRAY(struct section) records; /* in order of index */
    /* Sections that overlap could make a small file cost any amount of work. */
    uint64_t unclaimed_bytes;
    uint64_t before; /* the addresses of the first marker of each kind; 0 without one */
    uint64_t after;
    size_t newer_records;
    bool has_lto;
    bool sought_symbols;
    struct symbols *symbols;
};

#define PROBLEM(reader, ...) map_problem((reader)->map, (reader)->member, __VA_ARGS__)

/* The section that holds all of the range, or NULL. */
const struct section *map_elf_code(const struct elf_map_reader *reader, uint64_t address,
                                   uint64_t size);

static inline struct map_place map_elf_place(const struct section *code, uint64_t address)
{
    return (struct map_place){code->name, code->name ? address - code->address : address};
}

/* Adds a sled with its place and its bytes, as far as `end`, for the caller to complete. */
struct map_sled *map_elf_add_sled(struct map *map, const struct section *code, uint64_t address,
                                  uint64_t end);

/* `name`, or if that is empty the symbol at `address`, kept for as long as the map. */
const char *map_elf_name(struct elf_map_reader *reader, const char *name, uint64_t address);

#endif
