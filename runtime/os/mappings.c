/* Asks /proc/self/maps by address where the kernel allows that, and otherwise reads its lines. */
#include "os/mappings.h"

#include "os/system.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/* The kernel's struct procmap_query, from Linux 6.11. */
struct query {
    uint64_t size;
    uint64_t flags;
    uint64_t address;
    uint64_t low;
    uint64_t high;
    uint64_t rights; /* the low three bits are those of mmap */
    uint64_t page_size;
    uint64_t offset;
    uint64_t inode;
    uint32_t device[2];
    uint32_t path_size;
    uint32_t build_id_size;
    uint64_t path;
    uint64_t build_id;
};

#define QUERY _IOWR('f', 17, struct query)
#define QUERY_COVERING_OR_NEXT 0x10

struct walk {
    uintptr_t from; /* rises past each mapping that is visited */
    uintptr_t to;
    mapping_visitor *visit;
    void *argument;
};

static void meet(struct walk *walk, const struct mapping *mapping)
{
    if (mapping->high <= walk->from)
        return;
    if (mapping->low < walk->to)
        walk->visit(mapping, walk->argument);
    walk->from = mapping->high;
}

static void walk_by_query(struct walk *walk, int file)
{
    char path[PATH_MAX] = ""; /* all of it, since Memcheck does not know that the query fills it */

    while (walk->from < walk->to) {
        struct query query = {.size = sizeof query,
                              .flags = QUERY_COVERING_OR_NEXT,
                              .address = walk->from,
                              .path_size = sizeof path,
                              .path = (uintptr_t)path};

        path[0] = '\0';
        if (sys_ioctl(file, QUERY, &query) != 0 || query.high <= walk->from)
            return;
        meet(walk, &(struct mapping){query.low, query.high,
                                     (int)query.rights & (PROT_READ | PROT_WRITE | PROT_EXEC),
                                     query.inode, path});
    }
}

static uint64_t read_number(const char *at, unsigned base)
{
    uint64_t value = 0;

    for (; (*at >= '0' && *at <= '9') || (*at >= 'a' && *at <= 'f'); at++)
        value = value * base + (uint64_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    return value;
}

static char *after(char *at, char separator)
{
    while (*at && *at != separator)
        at++;
    while (*at == separator)
        at++;
    return at;
}

/* The kernel escapes only newlines. */
static char *unescape(char *path)
{
    char *to = path;

    for (const char *from = path; *from; from++) {
        const bool newline = *from == '\\' && strncmp(from, "\\012", 4) == 0;

        *to++ = (char)(newline ? '\n' : *from);
        from += newline ? 3 : 0;
    }
    *to = '\0';
    return path;
}

/* LOW-HIGH RIGHTS OFFSET DEVICE INODE PATH */
static void meet_line(struct walk *walk, char *line)
{
    char *rights = after(line, ' ');
    char *inode = after(after(after(rights, ' '), ' '), ' ');

    if (*inode)
        meet(walk, &(struct mapping){read_number(line, 16), read_number(after(line, '-'), 16),
                                     (rights[0] == 'r' ? PROT_READ : 0) |
                                         (rights[1] == 'w' ? PROT_WRITE : 0) |
                                         (rights[2] == 'x' ? PROT_EXEC : 0),
                                     read_number(inode, 10), unescape(after(inode, ' '))});
}

static void walk_by_line(struct walk *walk, int file)
{
    char bytes[4096] = "", line[PATH_MAX + 128];
    size_t length = 0;

    for (long size; walk->from < walk->to && (size = sys_read(file, bytes, sizeof bytes)) > 0;) {
        for (long i = 0; i < size && walk->from < walk->to; i++) {
            if (bytes[i] == '\n') {
                line[length] = '\0';
                meet_line(walk, line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = bytes[i];
            }
        }
    }
}

void mappings_visit(uintptr_t low, uintptr_t high, mapping_visitor *visit, void *argument)
{
    /* The first is empty once the main thread has ended; emulators translate only that one. */
    static const char *const paths[] = {"/proc/self/maps", "/proc/thread-self/maps"};
    struct walk walk = {low, high, visit, argument};

    for (size_t i = 0; i < sizeof paths / sizeof *paths && walk.from == low; i++) {
        const int file = sys_open(paths[i], O_RDONLY | O_CLOEXEC, 0);

        if (file < 0)
            return;
        walk_by_query(&walk, file);
        walk_by_line(&walk, file);
        sys_close(file);
    }
}
