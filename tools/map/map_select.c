/* Finds a map's functions by id, address or glob. */
#include "map/map_select.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/text/nearest.h"
#include "elf/demangle.h"
#include "util/glob_sets.h"

/* Where the functions on either side of an address start. */
struct neighbours {
    uint64_t below;
    uint64_t above;
};

void map_select_source(struct map *map, enum map_source source)
{
    size_t kept = 0;

    for (size_t i = 0; i < map->functions.count; i++)
        if (map->functions.items[i].source == source)
            map->functions.items[kept++] = map->functions.items[i];
    map->functions.count = kept;
    map->last_ids[source == MAP_SLED ? MAP_XRAY : MAP_SLED] = 0;
    map->is_scattered &= source == MAP_SLED;
    if (kept == 0)
        map_problem(map, NULL, "%s",
                    source == MAP_SLED
                        ? "it has no map of Sled's, which GCC writes with -fplugin=sled.so"
                        : "it has no map of XRay's, which Clang writes with -fxray-instrument");
}

void map_select_id(struct map *map, uint32_t id)
{
    size_t kept = 0;

    for (size_t i = 0; i < map->functions.count; i++)
        if (map->functions.items[i].id == id)
            map->functions.items[kept++] = map->functions.items[i];
    map->functions.count = kept;
    if (kept == 0)
        map_problem(map, NULL, "no function has id %" PRIu32 "; the last id is %" PRIu32, id,
                    MAX(map->last_ids[MAP_SLED], map->last_ids[MAP_XRAY]));
}

static struct neighbours find_neighbours(const struct map *map, uint64_t address)
{
    struct neighbours neighbours = {0, UINT64_MAX};

    for (size_t i = 0; i < map->functions.count; i++) {
        const uint64_t start = map->functions.items[i].place.address;

        if (start <= address && start > neighbours.below)
            neighbours.below = start;
        if (start > address && start < neighbours.above)
            neighbours.above = start;
    }
    return neighbours;
}

/* With no size, a function is known to reach its last sled before the next function. */
static bool sleds_surround(const struct map *map, const struct map_function *function,
                           uint64_t address, struct neighbours neighbours)
{
    for (size_t i = 0; i < function->sled_count; i++) {
        const uint64_t sled = map_sleds(map, function)[i].place.address;

        if (sled == address ||
            (function->place.address == neighbours.below && address >= neighbours.below &&
             sled > address && sled < neighbours.above))
            return true;
    }
    return function->place.address == address;
}

static bool code_holds(const struct map_function *function, uint64_t address)
{
    return address - function->place.address < function->size ||
           address - function->cold_place.address < function->cold_size;
}

void map_select_address(struct map *map, uint64_t address)
{
    const struct neighbours neighbours = find_neighbours(map, address);
    size_t kept = 0;

    for (size_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        if (function->size ? code_holds(function, address)
                           : sleds_surround(map, function, address, neighbours))
            map->functions.items[kept++] = *function;
    }
    map->functions.count = kept;
    if (kept == 0)
        map_problem(map, NULL,
                    "no function with sleds is at 0x%" PRIx64
                    "; give the address in the file, as nm and objdump show it",
                    address);
}

/* The function's own name is the 0th. The caller frees `*demangled`. */
static struct sled_glob_subject subject_of(const struct map *map,
                                           const struct map_function *function, size_t which,
                                           char **demangled)
{
    const char *name =
        which ? map->other_names.items[function->first_other_name + which - 1] : function->name;

    *demangled = demangle_or_null(name);
    /* YAML's names are mostly demangled already. */
    return (struct sled_glob_subject){name, *demangled || map->has_code ? *demangled : name,
                                      function->member ? function->member : map->path};
}

static bool matches_any(const struct map *map, const struct map_function *function,
                        struct sled_glob_set *globs)
{
    bool any = false;

    for (size_t which = 0; which <= function->other_name_count; which++) {
        char *demangled;
        const struct sled_glob_subject subject = subject_of(map, function, which, &demangled);

        any |= sled_glob_set_match(globs, &subject) != 0;
        free(demangled);
    }
    return any;
}

static void report_unmatched(struct map *map, struct sled_glob glob, bool guesses)
{
    struct sled_nearest nearest = {.glob = glob};

    for (size_t i = 0; guesses && i < map->functions.count; i++) {
        for (size_t which = 0; which <= map->functions.items[i].other_name_count; which++) {
            char *demangled;
            const struct sled_glob_subject subject =
                subject_of(map, &map->functions.items[i], which, &demangled);

            sled_nearest_offer(&nearest, &subject);
            free(demangled);
        }
    }
    if (*nearest.name)
        map_problem(
            map, NULL,
            "'%.*s' matches no function (did you mean '%s'?); one that was inlined has no sleds",
            (int)glob.length, glob.text, nearest.name);
    else
        map_problem(map, NULL, "'%.*s' matches no function; one that was inlined has no sleds",
                    (int)glob.length, glob.text);
}

void map_select_globs(struct map *map, const char *const *lists, size_t count)
{
    const size_t most_guesses = sled_nearest_most_guesses(map->functions.count);
    struct sled_glob_set *globs = glob_set_of_lists(lists, count);
    bool *chosen = xalloc_zeroed(map->functions.count, sizeof *chosen);
    size_t kept = 0;

    for (size_t i = 0; i < map->functions.count; i++)
        chosen[i] = matches_any(map, &map->functions.items[i], globs);
    for (size_t i = 0, misses = 0; i < sled_glob_set_count(globs); i++)
        if (!sled_glob_set_has_matched(globs, i))
            report_unmatched(map, sled_glob_set_item(globs, i), misses++ < most_guesses);
    for (size_t i = 0; i < map->functions.count; i++)
        if (chosen[i])
            map->functions.items[kept++] = map->functions.items[i];
    map->functions.count = kept;
    free(chosen);
    free(globs);
}
