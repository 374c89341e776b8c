/* A server's file may have been replaced since it started, and a plan from another build would
   show wrong values. So the kernel says which file it is, and the build id must agree. */
#include "live/planner.h"

#include "elf/elf_file.h"
#include "live/process.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DELETED " (deleted)"

typedef ARRAY(char *) path_list;

static bool has_build_id(const char *path, const char *wanted)
{
    const char *problem = NULL;
    Elf *elf = elf_file_open(path, &problem);
    const void *bytes = NULL;
    const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    bool is_same = elf && (!*wanted || (ssize_t)strlen(wanted) == 2 * size);

    for (ssize_t i = 0; is_same && *wanted && i < size; i++) {
        char digits[3];

        snprintf(digits, sizeof digits, "%02x", ((const unsigned char *)bytes)[i]);
        is_same = strncmp(wanted + 2 * i, digits, 2) == 0;
    }
    elf_end(elf);
    return is_same;
}

/* Its line of /proc/PID/maps, or NULL. Free it. */
static char *find_mapping(pid_t thread, uint64_t address)
{
    FILE *maps = process_open_entry(thread, "maps");
    char *line = NULL, *found = NULL;
    size_t capacity = 0;

    while (maps && !found && getline(&line, &capacity, maps) > 0) {
        char *rest;

        if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16) &&
            strchr(line, '/'))
            found = xalloc_format("%.*s", (int)strcspn(line, "\n"), line);
    }
    if (maps)
        fclose(maps);
    free(line);
    return found;
}

/* Debug files are sought beside a file, so its ordinary path is best, where a build id vouches. */
static void add_paths(path_list *paths, pid_t thread, const char *path, bool is_checked)
{
    char *folder = xalloc_format("/proc/%d", thread);
    const bool sees_other_files =
        process_differs(folder, "ns/mnt") || process_differs(folder, "root");

    if (sees_other_files)
        *ARRAY_PUSH(paths) = xalloc_format("%s/root%s", folder, path);
    if (!sees_other_files || is_checked)
        *ARRAY_PUSH(paths) = xalloc_string(path);
    free(folder);
}

static void add_open_files(path_list *paths, pid_t thread, const char *mapping)
{
    char *executable = xalloc_format("/proc/%d/exe", thread);
    char target[PATH_MAX] = "";

    if (readlink(executable, target, sizeof target - 1) > 0 &&
        strcmp(target, strchr(mapping, '/')) == 0)
        *ARRAY_PUSH(paths) = xalloc_string(executable);
    free(executable);

    char *rest;
    const uint64_t low = strtoull(mapping, &rest, 16), high = strtoull(rest + 1, NULL, 16);

    *ARRAY_PUSH(paths) =
        xalloc_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, thread, low, high);
}

static path_list list_paths(pid_t pid, uint64_t address, const char *path, bool is_checked)
{
    const pid_t thread = process_living_thread(pid);
    char *mapping = find_mapping(thread, address);
    path_list paths = {0};

    if (!mapping || !strstr(mapping, DELETED))
        add_paths(&paths, thread, mapping ? strchr(mapping, '/') : path, is_checked);
    if (mapping)
        add_open_files(&paths, thread, mapping);
    if (is_checked)
        add_paths(&paths, thread, path, is_checked);
    free(mapping);
    return paths;
}

struct value_planning planner_plan(pid_t pid, const char *identity, const char *path,
                                   const struct value_wishes *wishes)
{
    char *colon;
    const uint64_t address = strtoull(identity, &colon, 16);
    const char *build_id = colon + (*colon == ':');
    const path_list paths = list_paths(pid, address, path, *build_id);
    size_t chosen = 0;

    while (chosen < paths.count && !has_build_id(paths.items[chosen], build_id))
        chosen++;

    const struct value_planning planning =
        chosen < paths.count
            ? value_plan_make(paths.items[chosen], path, wishes)
            : (struct value_planning){
                  .failure = xalloc_format("%s: its values are not recorded: the file has been "
                                           "replaced or removed, or cannot be read; put the "
                                           "running build back, or try as root",
                                           path)};

    for (size_t i = 0; i < paths.count; i++)
        free(paths.items[i]);
    free(paths.items);
    return planning;
}
