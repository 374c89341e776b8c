/* Reads /proc. Any process may end meanwhile, or be closed to this user. */
#include "sledctl/process.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sledctl/sled_check.h"

static FILE *open_entry(pid_t pid, const char *entry)
{
    char *path = xalloc_format("/proc/%d/%s", pid, entry);
    FILE *file = fopen(path, "re");

    free(path);
    return file;
}

/* What follows the key and its colon, or NULL. Free it. */
static char *status_value(pid_t pid, const char *key)
{
    FILE *status = open_entry(pid, "status");
    const size_t length = strlen(key);
    char *line = NULL, *value = NULL;
    size_t size = 0;

    while (status && !value && getline(&line, &size, status) > 0)
        if (strncmp(line, key, length) == 0 && line[length] == ':')
            value = strndup(line + length + 1, strcspn(line + length + 1, "\n"));
    free(line);
    if (status)
        fclose(status);
    return value;
}

static bool status_is(pid_t pid, const char *key, const char *expected)
{
    char *value = status_value(pid, key);
    const bool same = value && *value && strcmp(value + 1, expected) == 0;

    free(value);
    return same;
}

long process_number(pid_t pid, const char *key)
{
    char *value = status_value(pid, key);
    const char *last = value ? strrchr(value, '\t') : NULL;
    const long number = last ? strtol(last, NULL, 10) : -1;

    free(value);
    return number;
}

bool process_is_alive(pid_t pid)
{
    return process_number(pid, "Threads") > (status_is(pid, "State", "Z (zombie)") ? 1 : 0);
}

static pid_list numbers_in(const char *path)
{
    DIR *folder = opendir(path);
    pid_list numbers = {0};

    if (!folder)
        return numbers;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);

        if (number > 0)
            *ARRAY_PUSH(&numbers) = number;
    }
    closedir(folder);
    return numbers;
}

pid_list process_descendants(pid_t pid)
{
    const pid_list all = numbers_in("/proc");
    long *parents = xalloc_zeroed(all.count, sizeof *parents);
    pid_list found = {0};

    for (size_t i = 0; i < all.count; i++)
        parents[i] = all.items[i] == pid ? -1 : process_number(all.items[i], "PPid");
    for (size_t visited = 0; visited <= found.count; visited++) {
        const pid_t parent = visited ? found.items[visited - 1] : pid;

        for (size_t i = 0; i < all.count; i++)
            if (parents[i] == parent)
                *ARRAY_PUSH(&found) = all.items[i];
    }
    free(parents);
    free(all.items);
    return found;
}

char *process_thread_folder(pid_t pid, const char *name)
{
    char *tasks = xalloc_format("/proc/%d/task", pid);
    const pid_list threads = numbers_in(tasks);
    pid_t chosen = pid;

    for (size_t i = 0; i < threads.count && chosen == pid; i++)
        if (status_is(threads.items[i], "Name", name))
            chosen = threads.items[i];

    char *folder = xalloc_format("%s/%d", tasks, chosen);

    free(threads.items);
    free(tasks);
    return folder;
}

bool process_differs(const char *folder, const char *entry)
{
    char *their_path = xalloc_format("%s/%s", folder, entry);
    char *our_path = xalloc_format("/proc/self/%s", entry);
    struct stat theirs, ours;
    const bool differs = stat(their_path, &theirs) == 0 && stat(our_path, &ours) == 0 &&
                         (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);

    free(their_path);
    free(our_path);
    return differs;
}

bool process_lacks_sleds(pid_t pid)
{
    FILE *maps = open_entry(pid, "maps");
    char *line = NULL;
    size_t size = 0, files = 0;
    bool may = false;

    if (!maps)
        return false;
    while (!may && getline(&line, &size, maps) > 0) {
        const char *name = strchr(line, '/');

        if (name && strstr(line, " r-xp ")) {
            char *path = xalloc_format("/proc/%d/root%.*s", pid, (int)strcspn(name, "\n"), name);

            may = file_may_have_sleds(path);
            files++;
            free(path);
        }
    }
    free(line);
    fclose(maps);
    return files && !may;
}
