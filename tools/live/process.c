/* Reads /proc. Any process may end meanwhile, or be closed to this user. */
#include "live/process.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

FILE *process_open_entry(pid_t pid, const char *entry)
{
    char *path = xalloc_format("/proc/%d/%s", pid, entry);
    FILE *file = fopen(path, "re");

    free(path);
    return file;
}

char *process_status(pid_t pid, const char *key)
{
    FILE *status = process_open_entry(pid, "status");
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
    char *value = process_status(pid, key);
    const bool same = value && *value && strcmp(value + 1, expected) == 0;

    free(value);
    return same;
}

long process_number(pid_t pid, const char *key)
{
    char *value = process_status(pid, key);
    const char *last = value ? strrchr(value, '\t') : NULL;
    const long number = last ? strtol(last, NULL, 10) : -1;

    free(value);
    return number;
}

char process_state(pid_t thread)
{
    char *value = process_status(thread, "State");
    const char state = (char)(value && *value ? value[1] : 0);

    free(value);
    return state;
}

long process_figure(pid_t thread, enum process_field field)
{
    FILE *file = process_open_entry(thread, "stat");
    char line[1024] = "";
    /* The second field is its name, which may hold anything. */
    const char *at = file && fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;

    for (unsigned number = 2; at && number < field; number++)
        at = strchr(at + 1, ' ');
    if (file)
        fclose(file);
    return at ? strtol(at, NULL, 10) : -1;
}

bool process_is_alive(pid_t pid)
{
    enum {
        EXITING = 4
    }; /* the kernel's PF_EXITING */
    const pid_list threads = process_threads(pid);
    bool is_alive = false;

    for (size_t i = 0; i < threads.count && !is_alive; i++)
        is_alive = !(process_figure(threads.items[i], PROCESS_FLAGS) & EXITING);
    free(threads.items);
    return is_alive;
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

pid_list process_threads(pid_t pid)
{
    char *tasks = xalloc_format("/proc/%d/task", pid);
    const pid_list threads = numbers_in(tasks);

    free(tasks);
    return threads;
}

pid_t process_living_thread(pid_t pid)
{
    const pid_list threads = process_state(pid) == 'Z' ? process_threads(pid) : (pid_list){0};
    const pid_t thread = threads.count > 1 ? threads.items[threads.items[0] == pid] : pid;

    free(threads.items);
    return thread;
}

/* From the newest. */
pid_t process_named_thread(pid_t pid, const char *name)
{
    const pid_list threads = process_threads(pid);
    pid_t found = 0;

    for (size_t i = threads.count; i-- && !found;)
        if (status_is(threads.items[i], "Name", name))
            found = threads.items[i];
    free(threads.items);
    return found;
}

char *process_thread_folder(pid_t pid, const char *name)
{
    const pid_t named = process_named_thread(pid, name);

    return xalloc_format("/proc/%d/task/%d", pid, named ? named : process_living_thread(pid));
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
