/* Looks for a module or its debug file where the user says, and where gdb does. */
#include "elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/abi/portable.h"
#include "elf/elf_file.h"
#include "util/xalloc.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* What a file must have to be the right one. */
struct identity {
    const unsigned char *build_id;
    size_t build_id_size;
    GElf_Word checksum; /* of the debug file, where there is no build id */
    bool (*will_do)(Elf *elf);
};

static struct identity identity_of(Elf *elf)
{
    const void *build_id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &build_id);

    return (struct identity){.build_id = build_id, .build_id_size = size > 0 ? (size_t)size : 0};
}

/* The CRC-32 of .gnu_debuglink. libiberty's is another, with its bits the other way round. */
static GElf_Word checksum_of(Elf *elf)
{
    uint32_t steps[256];
    size_t size = 0;
    const unsigned char *bytes = (const unsigned char *)elf_rawfile(elf, &size);
    uint32_t sum = UINT32_MAX;

    for (uint32_t i = 0; i < SLED_COUNT(steps); i++) {
        steps[i] = i;
        for (int bit = 0; bit < 8; bit++)
            steps[i] = steps[i] >> 1 ^ (steps[i] & 1 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; bytes && i < size; i++)
        sum = steps[(sum ^ bytes[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

static bool has_identity(Elf *elf, const struct identity *wanted)
{
    if (wanted->build_id_size == 0)
        return checksum_of(elf) == wanted->checksum;
    const struct identity found = identity_of(elf);

    return found.build_id_size == wanted->build_id_size &&
           memcmp(found.build_id, wanted->build_id, found.build_id_size) == 0;
}

/* Frees `path`. */
static Elf *try_debug_file(char *path, const struct identity *wanted)
{
    const char *problem = NULL;
    Elf *elf = elf_file_open(path, &problem);

    free(path);
    if (elf && has_identity(elf, wanted) && wanted->will_do(elf))
        return elf;
    elf_end(elf);
    return NULL;
}

static Elf *find_by_build_id(const char *folder, const struct identity *wanted)
{
    if (wanted->build_id_size < 2)
        return NULL;
    char *hex = xalloc_zeroed(wanted->build_id_size + 1, 2);

    for (size_t i = 0; i < wanted->build_id_size; i++)
        snprintf(hex + 2 * i, 3, "%02x", wanted->build_id[i]);
    char *path = xalloc_format("%s/.build-id/%.2s/%s.debug", folder, hex, hex + 2);

    free(hex);
    return try_debug_file(path, wanted);
}

static Elf *find_by_debuglink(Elf *module, const char *path, struct identity wanted)
{
    static const struct {
        const char *before;
        const char *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};
    const char *link = dwelf_elf_gnu_debuglink(module, &wanted.checksum);
    char *folder = link ? realpath(path, NULL) : NULL;
    Elf *found = NULL;

    if (!folder)
        return NULL;
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < SLED_COUNT(places) && !found; i++)
        found = try_debug_file(
            xalloc_format("%s%s%s/%s", places[i].before, folder, places[i].after, link), &wanted);
    free(folder);
    return found;
}

Elf *debug_file_of(Elf *module, const char *path, bool (*will_do)(Elf *elf))
{
    struct identity wanted = identity_of(module);

    wanted.will_do = will_do;

    Elf *found = find_by_build_id(DEBUG_FOLDER, &wanted);

    return found ? found : find_by_debuglink(module, path, wanted);
}

/* Frees `path`. Once a file of the right build is seen, `*problem` stays NULL. */
static Elf *try_module(char *path, const struct identity *wanted, const char **problem)
{
    const char *why = "it is another build: its build id differs";
    Elf *elf = elf_file_open(path, &why), *found = NULL;
    const bool is_right = elf && has_identity(elf, wanted);

    if (is_right)
        found = wanted->will_do(elf) ? elf : find_by_debuglink(elf, path, *wanted);
    if (*problem)
        *problem = is_right ? NULL : why;
    if (found != elf)
        elf_end(elf);
    free(path);
    return found;
}

/* The place may be a file or a folder. */
static Elf *try_place(const char *place, const char *name, const struct identity *wanted,
                      const char **problem)
{
    Elf *found = try_module(xalloc_string(place), wanted, problem);

    if (!found)
        found = try_module(xalloc_format("%s/%s", place, name), wanted, problem);
    if (!found)
        found = try_debug_file(xalloc_format("%s/%s.debug", place, name), wanted);
    return found ? found : find_by_build_id(place, wanted);
}

Elf *debug_file_search(const struct debug_search *search, const char **problem)
{
    const struct identity wanted = {search->build_id, search->build_id_size, 0, search->will_do};
    Elf *found = NULL;

    *problem = "";
    for (size_t i = 0; i < search->places.count && !found; i++)
        found = try_place(search->places.items[i], basename(search->path), &wanted, problem);
    if (!found)
        found = try_module(xalloc_string(search->path), &wanted, problem);
    return found ? found : find_by_build_id(DEBUG_FOLDER, &wanted);
}
