/* The lock ends with the process's image, so this serves any descendant, and an exec too. */
#include "sledtrace/lock_watch.h"

#include "common/abi/trace.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

void lifetimes_add_file(struct lifetimes *lifetimes, int file)
{
    if (file >= 0)
        *ARRAY_PUSH(&lifetimes->living) = (struct lifetime){file, 0};
}

void lifetimes_add(struct lifetimes *lifetimes, const char *path)
{
    lifetimes_add_file(lifetimes,
                       open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
}

bool lifetimes_is_held(int file)
{
    if (flock(file, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(file, LOCK_UN);
    return false;
}

static bool state_end(struct lifetime lifetime, pid_t killed, uint64_t end_ns)
{
    struct sled_trace_header header;

    if (!lifetime.alive_ns || pread(lifetime.file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.magic, SLED_TRACE_MAGIC, sizeof header.magic) != 0 ||
        header.ending != SLED_ENDING_NONE || header.version < 2)
        return false;

    const uint64_t ns = killed && header.pid == (uint32_t)killed ? end_ns : lifetime.alive_ns;

    return pwrite(lifetime.file, &ns, sizeof ns, offsetof(struct sled_trace_header, alive_ns)) > 0;
}

static void check(struct lifetimes *lifetimes, pid_t killed, uint64_t end_ns)
{
    for (size_t i = lifetimes->living.count; i--;) {
        struct lifetime *lifetime = &lifetimes->living.items[i];
        const uint64_t now = monotonic_ns();

        if (lifetimes_is_held(lifetime->file)) {
            lifetime->alive_ns = now;
            continue;
        }
        state_end(*lifetime, killed, end_ns);
        close(lifetime->file);
        *lifetime = lifetimes->living.items[--lifetimes->living.count];
    }
}

void lifetimes_check(struct lifetimes *lifetimes)
{
    check(lifetimes, 0, 0);
}

void lifetimes_finish(struct lifetimes *lifetimes, pid_t killed, uint64_t end_ns)
{
    check(lifetimes, killed, end_ns);
    while (lifetimes->living.count)
        close(lifetimes->living.items[--lifetimes->living.count].file);
    free(lifetimes->living.items);
    *lifetimes = (struct lifetimes){0};
}
