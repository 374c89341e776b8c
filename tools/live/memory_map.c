/* Reads /proc/PID/maps and /proc/PID/mem. */
#include "live/memory_map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "live/process.h"

enum {
    MOST_SEARCHED = 8 << 20,
};

static void forget_mappings(struct memory_map *memory)
{
    while (memory->mappings.count)
        free(memory->mappings.items[--memory->mappings.count].path);
}

static char *past_field(char *at)
{
    at += strcspn(at, " \n");
    return at + strspn(at, " ");
}

/* LOW-HIGH rwxp OFFSET DEVICE INODE PATH */
static struct mapping parse(char *line)
{
    struct mapping mapping = {.low = strtoull(line, &line, 16)};

    mapping.high = strtoull(line + 1, &line, 16);
    mapping.writable = line[2] == 'w';
    mapping.executable = line[3] == 'x';
    mapping.offset = strtoull(past_field(line + 1), &line, 16);
    line = past_field(past_field(line + 1));
    mapping.path = xalloc_format("%.*s", (int)strcspn(line, "\n"), line);
    return mapping;
}

void memory_map_refresh(struct memory_map *memory)
{
    FILE *maps = process_open_entry(memory->thread, "maps");
    char *line = NULL;
    size_t size = 0;

    forget_mappings(memory);
    if (!maps)
        return;
    while (getline(&line, &size, maps) > 0)
        *ARRAY_PUSH(&memory->mappings) = parse(line);
    free(line);
    fclose(maps);
}

int memory_map_open(struct memory_map *memory, pid_t pid, bool for_writing)
{
    const pid_t thread = process_living_thread(pid);
    char *path = xalloc_format("/proc/%d/mem", thread);

    *memory = (struct memory_map){.pid = pid, .thread = thread};
    memory->file = open(path, (for_writing ? O_RDWR : O_RDONLY) | O_CLOEXEC);

    const int error = memory->file < 0 ? errno : 0;

    free(path);
    if (!error)
        memory_map_refresh(memory);
    return error;
}

void memory_map_close(struct memory_map *memory)
{
    forget_mappings(memory);
    free(memory->mappings.items);
    if (memory->file >= 0)
        close(memory->file);
}

static int compare(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct mapping *mapping = item;

    return address < mapping->low ? -1 : address >= mapping->high;
}

const struct mapping *memory_map_find(const struct memory_map *memory, uint64_t address)
{
    return memory->mappings.count ? bsearch(&address, memory->mappings.items,
                                            memory->mappings.count, sizeof(struct mapping), compare)
                                  : NULL;
}

bool memory_map_read(const struct memory_map *memory, uint64_t address, void *bytes, size_t size)
{
    return pread(memory->file, bytes, size, (off_t)address) == (ssize_t)size;
}

bool memory_map_write(const struct memory_map *memory, uint64_t address, const void *bytes,
                      size_t size)
{
    return pwrite(memory->file, bytes, size, (off_t)address) == (ssize_t)size;
}

uint64_t memory_map_search(const struct memory_map *memory, uint64_t address, const void *bytes,
                           size_t size)
{
    const struct mapping *mapping = memory_map_find(memory, address);
    const size_t length = mapping ? MIN(mapping->high - mapping->low, MOST_SEARCHED) : 0;
    unsigned char *copy = xalloc_resize(NULL, length + 1, 1);
    const unsigned char *at = mapping && memory_map_read(memory, mapping->low, copy, length)
                                  ? memmem(copy, length, bytes, size)
                                  : NULL;
    const uint64_t found = at ? mapping->low + (uint64_t)(at - copy) : 0;

    free(copy);
    return found;
}
