/* The system calls that put bytes in files. */
#include "os/disk.h"

#include "os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>

enum {
    RESERVE = 256 << 20,
};

bool disk_is_low(int file, size_t size)
{
    struct statfs disk = {0};

    return sys_fstatfs(file, &disk) == 0 && disk.f_blocks &&
           disk.f_bavail * (uint64_t)disk.f_bsize < RESERVE + size;
}

/* On ext4, writing into blocks that are already allocated is a fifth faster. */
void disk_prepare(int file, uint64_t offset, size_t size)
{
    struct statfs disk = {0};

    if (sys_fstatfs(file, &disk) == 0 && disk.f_type == EXT4_SUPER_MAGIC)
        sys_fallocate(file, FALLOC_FL_KEEP_SIZE, offset, size);
}

static long write_parts(int file, struct iovec parts[2], uint64_t offset)
{
    while (parts[0].iov_len || parts[1].iov_len) {
        const long written = sys_pwritev(file, parts, 2, offset);

        if (written <= 0 && written != -EINTR)
            return written ? written : -EIO;
        for (size_t left = written > 0 ? (size_t)written : 0, i = 0; i < 2; i++) {
            const size_t taken = left < parts[i].iov_len ? left : parts[i].iov_len;

            parts[i].iov_base = (char *)parts[i].iov_base + taken;
            parts[i].iov_len -= taken;
            left -= taken;
            offset += taken;
        }
    }
    return 0;
}

long disk_write(int file, struct iovec parts[2], uint64_t offset)
{
    const signal_mask pending = signals_pending();
    const long error = write_parts(file, parts, offset);

    signals_discard_after_write(error, pending);
    return error;
}

long disk_extend(int file, uint64_t offset, size_t size)
{
    const signal_mask pending = signals_pending();
    const long error = sys_fallocate(file, 0, offset, size);

    signals_discard_after_write(error, pending);
    return error;
}
