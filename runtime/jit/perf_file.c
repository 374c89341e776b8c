/* Never writes through a link, into another's file, or to a descriptor that the program reused. */
#include "jit/perf_file.h"

#include "os/clock.h"
#include "os/process_status.h"
#include "os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
    SECOND = 1000000000,
};

/* On the real-time clock; 0 if it is not known. */
static uint64_t process_start(void)
{
    struct process_status status;

    if (!process_status_read(&status))
        return 0;
    return clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME) +
           status.start_ticks * (SECOND / getauxval(AT_CLKTCK));
}

/* Files are stamped by a coarse clock, which can be 10 ms behind. */
static bool is_from_this_process(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * SECOND + (uint64_t)status->st_mtim.tv_nsec +
               SECOND / 100 >=
           process_start();
}

static long create_anew(const char *path, struct stat *status)
{
    const int descriptor = sys_open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);

    if (descriptor < 0)
        return descriptor;

    const long error = sys_fstat(descriptor, status);

    sys_close(descriptor);
    return error;
}

static long claim(const char *path, bool shared, struct stat *status)
{
    long error = create_anew(path, status);

    if (error != -EEXIST)
        return error;
    if (sys_stat(path, status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status->st_mode) ||
        status->st_uid != sys_geteuid() || status->st_nlink != 1)
        return -EEXIST;
    if (shared && is_from_this_process(status))
        return 0;
    error = output_move_aside(path);
    return error ? error : create_anew(path, status);
}

long perf_file_create(struct output *file, bool shared)
{
    struct stat status = {0};
    const long error = claim(file->path, shared, &status);

    file->descriptor = -1;
    file->identity = file_identity_of(&status);
    return error;
}

long perf_file_append(struct output *file, const void *bytes, size_t size)
{
    const int descriptor = output_descriptor(file);
    const signal_mask pending = signals_pending();
    long result = descriptor < 0 ? descriptor : sys_fcntl(descriptor, F_SETFL, O_APPEND);

    for (size_t done = 0; result >= 0 && done < size; done += (size_t)result) {
        result = sys_write(descriptor, (const char *)bytes + done, size - done);
        if (result == -EFAULT) {
            struct stat status = {0};

            result = sys_fstat(descriptor, &status);
            if (!result)
                result = sys_ftruncate(descriptor, (uint64_t)status.st_size + size - done);
            break;
        }
    }
    signals_discard_after_write(result, pending);
    return result < 0 ? result : 0;
}
