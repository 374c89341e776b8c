/* A sled map in memory, the same whichever kind of file it came from. */
#ifndef SLED_TOOLS_MAP_H
#define SLED_TOOLS_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "common/abi/map.h"
#include "map/target.h"
#include "util/xalloc.h"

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

/* A file can hold both maps. Each has its own ids, since each has its own runtime. */
enum map_source {
    MAP_SLED,
    MAP_XRAY, /* an xray_instr_map section, or YAML */
    MAP_SOURCES,
};

extern const char *const map_source_names[MAP_SOURCES];

/* The version of XRay's entries from which their addresses are relative. */
#define MAP_XRAY_VERSION 2

/* In an object file, an address is an offset in a section. Each section has one copy of its name,
   so the pointers can be compared. */
struct map_place {
    const char *section; /* NULL in a linked file */
    uint64_t address;
};

struct map_sled {
    struct map_place place;
    const struct map_encoding *encoding; /* NULL in YAML, and for an unknown processor */
    enum map_kind kind;
    uint8_t version;
    bool always;
    uint8_t code_size; /* how much of `code` lies within the function */
    unsigned char code[MAP_LONGEST_SLED];
};

struct map_function {
    uint32_t id;
    enum map_source source;
    uint32_t size; /* these sizes are 0 if unknown */
    uint32_t cold_size;
    uint32_t record_size;
    struct map_place place;
    struct map_place cold_place;
    size_t first_sled;
    size_t sled_count;
    const char *name;   /* the linker's, or as YAML gave it; "" if unknown */
    const char *member; /* NULL outside an archive */
    bool shared;        /* other functions have this body too */
    size_t first_other_name;
    size_t other_name_count;
};

struct map {
    const char *path;
    ARRAY(struct map_function) functions; /* those of each source in order of id */
    ARRAY(struct map_sled) sleds;
    ARRAY(const char *) other_names; /* the linker names of those that share a body */
    struct string_pool strings;
    uint32_t last_ids[MAP_SOURCES];
    uint8_t build_id[32];
    uint32_t build_id_size;
    size_t problems;
    bool found;        /* a map, even an empty one */
    bool is_scattered; /* the linker put records outside the markers, where no runtime looks */
    bool has_code;
    bool has_sections;
    bool has_members;
};

void map_free(struct map *map);

/* Whether the bytes that every sled should have are known. */
bool map_has_encodings(const struct map *map);

/* Reports and counts a problem with the file, or with its `member` unless that is NULL. */
void map_problem(struct map *map, const char *member, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool map_is_mixed(const struct map *map)
{
    return map->last_ids[MAP_SLED] > 0 && map->last_ids[MAP_XRAY] > 0;
}

static inline const struct map_sled *map_sleds(const struct map *map,
                                               const struct map_function *function)
{
    return map->sleds.items + function->first_sled;
}

#endif
