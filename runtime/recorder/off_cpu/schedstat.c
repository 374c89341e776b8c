/* The program may close a kept descriptor and reuse its number, so each use checks what it is. */
#include "recorder/off_cpu/schedstat.h"

#include "common/abi/portable.h"
#include "common/text/quantity.h"
#include "os/file_identity.h"

enum {
    MOST_FILES = 64,
    LIMIT_SHARE = 16, /* of the descriptors that the process may have */
};

struct kept_file {
    const struct schedstat *owner; /* NULL if it is free */
    int descriptor;
    struct file_identity identity;
};

static struct kept_file files[MOST_FILES];

static bool is_intact(const struct kept_file *file)
{
    return file_is(file->descriptor, file->identity);
}

static bool change_owner(struct kept_file *file, const struct schedstat *from,
                         const struct schedstat *to)
{
    return __atomic_compare_exchange_n(&file->owner, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

static void give_back(struct kept_file *file, const struct schedstat *owner)
{
    const struct kept_file copy = *file;

    if (change_owner(file, owner, NULL) && is_intact(&copy))
        sys_close(copy.descriptor);
}

void schedstat_close(struct schedstat *schedstat)
{
    if (schedstat->file)
        give_back(schedstat->file, schedstat);
    schedstat->file = NULL;
}

void schedstat_close_all(void)
{
    for (size_t i = 0; i < SLED_COUNT(files); i++) {
        const struct schedstat *owner = __atomic_load_n(&files[i].owner, __ATOMIC_ACQUIRE);

        if (owner)
            give_back(&files[i], owner);
    }
}

static bool open_high(struct kept_file *file)
{
    const int low = sys_open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC, 0);

    if (low < 0)
        return false;
    file->descriptor = system_raise_descriptor(low);
    if (file->descriptor == low || file_identify(file->descriptor, &file->identity) < 0) {
        sys_close(file->descriptor);
        return false;
    }
    return true;
}

static bool open_anew(struct schedstat *schedstat)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    schedstat_close(schedstat);
    sys_get_limit(RLIMIT_NOFILE, &limit);
    for (size_t i = 0; i < SLED_COUNT(files) && i < limit.rlim_cur / LIMIT_SHARE; i++) {
        if (!change_owner(&files[i], NULL, schedstat))
            continue;
        schedstat->is_refused = !open_high(&files[i]);
        if (schedstat->is_refused)
            change_owner(&files[i], schedstat, NULL);
        else
            schedstat->file = &files[i];
        break;
    }
    return schedstat->file != NULL;
}

static const char *take_number(const char *at, uint64_t *number)
{
    for (*number = 0; sled_is_digit(*at); at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at + (*at == ' ');
}

bool schedstat_read(struct schedstat *schedstat, uint64_t *queued_ns)
{
    char line[80] = {0};
    uint64_t stale_ns = 0, turns = 0;

    if (schedstat->is_refused ||
        ((!schedstat->file || !is_intact(schedstat->file)) && !open_anew(schedstat)))
        return false;
    sys_pread(schedstat->file->descriptor, line, sizeof line - 1, 0);
    take_number(take_number(take_number(line, &stale_ns), queued_ns), &turns);
    /* A kernel that keeps no such totals shows zeros. */
    return turns != 0;
}
