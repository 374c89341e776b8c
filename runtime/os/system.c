/* Small services built on raw system calls. */
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

size_t page_size;
bool system_has_interpreter;

void system_init(void)
{
    page_size = getauxval(AT_PAGESZ);
    system_has_interpreter = getauxval(AT_BASE) != 0;
}

/* strerror may translate, allocate and use vector registers. */
const char *system_error(long result)
{
    static const char *const texts[] = {
        [EPERM] = "operation not permitted",
        [ENOENT] = "no such file or folder",
        [EIO] = "input/output error",
        [EBADF] = "bad file descriptor",
        [EAGAIN] = "resource temporarily unavailable",
        [ENOMEM] = "out of memory",
        [EACCES] = "permission denied",
        [EEXIST] = "file exists",
        [ENODEV] = "its file system cannot map files",
        [ENOTDIR] = "part of the path is not a folder",
        [EISDIR] = "it is a folder",
        [EINVAL] = "invalid argument",
        [ENFILE] = "too many open files",
        [EMFILE] = "too many open files",
        [EFBIG] = "file size limit reached",
        [ENOSPC] = "no space left on the device",
        [EROFS] = "read-only file system",
        [ENAMETOOLONG] = "name too long",
        [ENOSYS] = "the kernel lacks a system call",
        [ELOOP] = "too many symbolic links",
        [ESTALE] = "the file was moved or replaced",
        [EDQUOT] = "disk quota exceeded",
    };
    const size_t error = (size_t)-result;

    return error < sizeof texts / sizeof *texts && texts[error] ? texts[error] : "system error";
}

static bool has_second_libc;

void system_note_second_libc(void)
{
    has_second_libc = true;
}

bool system_is_single_threaded(void)
{
    extern const char single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

    return &single_threaded && single_threaded && !has_second_libc;
}

bool system_readable(uintptr_t address)
{
    /* A requeue of no waiters only compares the word. */
    uint32_t other = 0;

    return sys_futex((const uint32_t *)round_down(address, sizeof other), FUTEX_CMP_REQUEUE_PRIVATE,
                     0, &other) != -EFAULT;
}

long system_read_file(const char *path, char *text, size_t size)
{
    const int file = sys_open(path, O_RDONLY | O_CLOEXEC, 0);
    long length = file;

    if (file >= 0) {
        length = sys_read(file, text, size - 1);
        sys_close(file);
    }
    text[length > 0 ? length : 0] = '\0';
    return length;
}

int system_copy_descriptor_high(int file)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys_get_limit(RLIMIT_NOFILE, &limit);

    const rlim_t end = limit.rlim_cur < 1024 ? limit.rlim_cur : 1024;
    int high = sys_fcntl(file, F_DUPFD_CLOEXEC, (int)(end - end / 8));

    /* The program would print into it. */
    if (high < 0 && file <= STDERR_FILENO)
        high = sys_fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return high;
}

int system_raise_descriptor(int file)
{
    const int high = system_copy_descriptor_high(file);

    if (high >= 0)
        sys_close(file);
    return high >= 0 ? high : file;
}
