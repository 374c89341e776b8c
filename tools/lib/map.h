/* A sled map in memory, the same whichever kind of file it came from. */
#ifndef SLED_TOOLS_MAP_H
#define SLED_TOOLS_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "format/map.h"
#include "lib/map_target.h"
#include "lib/memory.h"

/* XRay's kinds, in its order, and then Sled's own. */
enum map_kind {
    MAP_ENTRY,
    MAP_EXIT,
    MAP_TAIL,
    MAP_ENTRY_WITH_ARGUMENT,
    MAP_CUSTOM_EVENT,
    MAP_TYPED_EVENT,
    MAP_XRAY_KINDS,
    MAP_LANDING = MAP_XRAY_KINDS,
    MAP_KINDS,
};

extern const char *const map_kind_names[MAP_KINDS];

/* In an object file, an address is an offset in a section. Each section has one copy of its name,
   so the pointers can be compared. */
struct map_place {
    const char *section; /* NULL in a linked file */
    uint64_t address;
};

struct map_sled {
    struct map_place place;
    enum map_kind kind;
    enum sled_form form;
    bool always;
    uint8_t code_size; /* how much of `code` lies within the function */
    unsigned char code[MAP_LONGEST_SLED];
};

struct map_function {
    uint32_t id;
    uint32_t size; /* these sizes are 0 in YAML */
    uint32_t cold_size;
    uint32_t record_size;
    struct map_place place;
    struct map_place cold_place;
    size_t first_sled;
    size_t sled_count;
    const char *name;                /* the linker's, or as YAML gave it; "" if unknown */
    const char *member;              /* NULL outside an archive */
    const struct map_target *target; /* NULL in YAML */
};

struct map {
    const char *path;
    ARRAY(struct map_function) functions; /* in order of id */
    ARRAY(struct map_sled) sleds;
    struct string_pool strings;
    uint32_t last_id;
    size_t problems;
    bool found;        /* a map, even an empty one */
    bool is_scattered; /* the linker put records outside the markers, where no runtime looks */
    bool has_code;
    bool has_sections;
    bool has_members;
};

/* Reads an ELF file, an archive or YAML; "-" is standard input. Says on standard error what it
   cannot read, counts that in `problems`, and keeps the rest. */
void map_read(struct map *map, const char *path);
void map_free(struct map *map);

/* Reports and counts a problem with the file, or with its `member` unless that is NULL. */
void map_problem(struct map *map, const char *member, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline const struct map_sled *map_sleds(const struct map *map,
                                               const struct map_function *function)
{
    return map->sleds.items + function->first_sled;
}

#endif
