/* Reads the maps of an archive's members. libelf does not know thin archives, whose members are
   other files, so the headers are read here. */
#include "map/open/archive.h"

#include <ar.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "map/open/elf_map.h"

#define THIN_MAGIC "!<thin>\n"

struct archive {
    struct map *map;
    struct bytes bytes;
    struct bytes long_names;
    bool is_thin;
};

struct member {
    char name[sizeof(((struct ar_hdr *)NULL)->ar_name) + 1]; /* as its header has it */
    struct bytes bytes; /* with no start if they are in another file */
};

bool map_is_archive(struct bytes bytes)
{
    return bytes_start_with(bytes, ARMAG) || bytes_start_with(bytes, THIN_MAGIC);
}

/* The symbol index or the long names. */
static bool is_table(const struct member *member)
{
    return member->name[0] == '/' && !isdigit((unsigned char)member->name[1]);
}

static bool read_header(struct bytes archive, bool is_thin, size_t offset, struct member *member)
{
    struct ar_hdr header;
    char digits[sizeof header.ar_size + 1] = "";

    if (!bytes_hold(archive, offset, sizeof header))
        return false;
    memcpy(&header, archive.start + offset, sizeof header);
    memcpy(digits, header.ar_size, sizeof header.ar_size);
    if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 ||
        !isdigit((unsigned char)digits[0]))
        return false;
    *member = (struct member){0};
    memcpy(member->name, header.ar_name, sizeof header.ar_name);
    if (is_thin && !is_table(member))
        return true;
    member->bytes =
        (struct bytes){archive.start + offset + sizeof header, strtoul(digits, NULL, 10)};
    return bytes_hold(archive, offset + sizeof header, member->bytes.size);
}

/* A name that starts with a slash gives the place of a long one. */
static const char *member_name(const struct archive *archive, const struct member *member)
{
    const char *name = member->name;
    const size_t offset = strtoul(name + 1, NULL, 10);
    size_t length = name[0] == '/' ? strcspn(name, " ") : strcspn(name, "/");

    if (name[0] == '/' && offset < archive->long_names.size) {
        const size_t available = archive->long_names.size - offset;

        name = archive->long_names.start + offset;
        const char *end = memmem(name, available < PATH_MAX ? available : PATH_MAX, "/\n", 2);

        length = end ? (size_t)(end - name) : 0;
    }
    return string_pool_add(&archive->map->strings, name, length);
}

/* A thin archive's paths start from the folder where it really is. */
static char *member_path(const char *archive_path, const char *name)
{
    char *real_path = name[0] == '/' ? NULL : realpath(archive_path, NULL);
    const int folder_length = real_path ? (int)(strrchr(real_path, '/') - real_path) + 1 : 0;
    char *path = xalloc_format("%.*s%s", folder_length, real_path ? real_path : "", name);

    free(real_path);
    return path;
}

static void read_thin_member(struct map *map, const struct member *member, const char *name)
{
    /* "/NAME:OFFSET" is a member of the ordinary archive that has that name. */
    const char *colon = member->name[0] == '/' ? strchr(member->name, ':') : NULL;
    char *path = member_path(map->path, name);
    struct file_bytes file;
    const char *problem = file_bytes_open(&file, path, FILE_ONLY);
    struct member inner = {.bytes = file.bytes};

    if (problem)
        map_problem(map, name, "cannot read %s: %s", path, problem);
    else if (colon && !read_header(file.bytes, false, strtoul(colon + 1, NULL, 10), &inner))
        map_problem(map, name, "it has changed since it was added; make the archive again");
    else if (map_is_elf(inner.bytes))
        map_read_elf(map, inner.bytes, name);
    file_bytes_close(&file);
    free(path);
}

static void read_member(struct archive *archive, const struct member *member)
{
    if (strncmp(member->name, "//", 2) == 0)
        archive->long_names = member->bytes;
    if (is_table(member))
        return;
    if (archive->is_thin)
        read_thin_member(archive->map, member, member_name(archive, member));
    else if (map_is_elf(member->bytes))
        map_read_elf(archive->map, member->bytes, member_name(archive, member));
}

void map_read_archive(struct map *map, struct bytes bytes)
{
    struct archive archive = {map, bytes, {0}, bytes_start_with(bytes, THIN_MAGIC)};
    struct member member;

    map->has_members = true;
    for (size_t offset = SARMAG; offset < bytes.size;) {
        if (!read_header(bytes, archive.is_thin, offset, &member)) {
            map_problem(map, NULL,
                        "damaged or cut short: the member at offset 0x%zx, and any after "
                        "it, cannot be read",
                        offset);
            return;
        }
        read_member(&archive, &member);
        offset += sizeof(struct ar_hdr) + member.bytes.size + member.bytes.size % 2;
    }
}
