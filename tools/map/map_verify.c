/* Checks that every sled has its target's bytes, that each function has an entry, and that no two
   sleds overlap. */
#include "map/map_verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEX_SIZE (3 * MAP_LONGEST_SLED + 1)

struct extent {
    struct map_place place;
    uint32_t id;
    uint32_t size;
};

/* Each byte after a space. */
static const char *hex(char text[HEX_SIZE], const unsigned char *bytes, size_t count)
{
    text[0] = '\0';
    for (size_t i = 0; i < count; i++)
        snprintf(text + 3 * i, HEX_SIZE - 3 * i, " %02x", bytes[i]);
    return text;
}

static void check_bytes(struct map *map, const struct map_function *function,
                        const struct map_sled *sled)
{
    const struct map_encoding *expected = sled->encoding;
    const size_t size = sled->code_size < expected->size ? sled->code_size : expected->size;
    char found_text[HEX_SIZE];
    char expected_text[HEX_SIZE];

    if (size == expected->size && memcmp(sled->code, expected->bytes, size) == 0)
        return;
    map_problem(map, function->member,
                "function %" PRIu32 " (%.200s): the %s sled at 0x%" PRIx64 " is%s, not%s",
                function->id, function->name, map_kind_names[sled->kind], sled->place.address,
                hex(found_text, sled->code, size),
                hex(expected_text, expected->bytes, expected->size));
}

static void check_entry(struct map *map, const struct map_function *function)
{
    const enum map_kind first = function->sled_count ? map_sleds(map, function)->kind : MAP_KINDS;

    if (first != MAP_ENTRY && first != MAP_ENTRY_WITH_ARGUMENT)
        map_problem(map, function->member, "function %" PRIu32 " (%.200s) has no entry sled",
                    function->id, function->name);
}

static int compare_extents(const void *left, const void *right)
{
    const struct map_place *a = &((const struct extent *)left)->place;
    const struct map_place *b = &((const struct extent *)right)->place;

    if (a->section != b->section)
        return (uintptr_t)a->section < (uintptr_t)b->section ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static void check_overlaps(struct map *map, struct extent *extents, size_t count)
{
    qsort(extents, count, sizeof *extents, compare_extents);
    for (size_t i = 1; i < count; i++) {
        const struct extent *a = &extents[i - 1];
        const struct extent *b = &extents[i];

        if (a->place.section == b->place.section && b->place.address - a->place.address < a->size)
            map_problem(map, NULL,
                        "sleds of functions %" PRIu32 " and %" PRIu32 " overlap at 0x%" PRIx64,
                        a->id, b->id, b->place.address);
    }
}

size_t map_verify(struct map *map)
{
    if (!map_has_encodings(map)) {
        map_problem(map, NULL,
                    "only the sleds of x86-64 and AArch64 can be verified, and only in a file that "
                    "holds their code");
        return 0;
    }
    struct extent *extents = xalloc_zeroed(map->sleds.count, sizeof *extents);
    size_t count = 0;

    if (map->is_scattered)
        map_problem(map, NULL,
                    "the linker scattered the map, so the runtime cannot find all of it; "
                    "link without --unique or mold -r, and keep .sled.0 to .sled.2 in order");
    for (size_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        /* Clang can be told to leave out entries. */
        if (function->source == MAP_SLED)
            check_entry(map, function);
        for (size_t j = 0; j < function->sled_count; j++) {
            const struct map_sled *sled = &map_sleds(map, function)[j];

            check_bytes(map, function, sled);
            extents[count++] = (struct extent){sled->place, function->id, sled->encoding->size};
        }
    }
    check_overlaps(map, extents, count);
    free(extents);
    return count;
}
