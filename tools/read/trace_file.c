/* Reads with pread, so that a file that shrinks meanwhile cannot raise SIGBUS. */
#include "read/trace_file.h"

#include "util/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat open_file(struct trace *trace)
{
    struct stat status;

    /* Without O_NONBLOCK, a named pipe would wait here for a writer. */
    trace->fd = open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (trace->fd < 0 || fstat(trace->fd, &status) != 0)
        cli_fail("%s: %s", trace->path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        cli_fail("%s: is a folder; name the traces in it", trace->path);
    if (!S_ISREG(status.st_mode))
        cli_fail("%s: is not a regular file; a trace is not read in order, so save it as one",
                 trace->path);
    return status;
}

void trace_file_open(struct trace *trace)
{
    const struct stat status = open_file(trace);

    trace->device = status.st_dev;
    trace->inode = status.st_ino;
}

void trace_rest(struct trace *trace)
{
    if (trace->fd >= 0)
        close(trace->fd);
    trace->fd = -1;
}

void trace_wake(struct trace *trace)
{
    if (trace->fd >= 0)
        return;

    const struct stat status = open_file(trace);

    if (status.st_dev != trace->device || status.st_ino != trace->inode)
        cli_fail("%s: was replaced while it was being read; try again", trace->path);
}

size_t trace_read(const struct trace *trace, uint64_t offset, void *bytes, size_t size)
{
    size_t done = 0;

    while (done < size) {
        const ssize_t count =
            pread(trace->fd, (char *)bytes + done, size - done, (off_t)(offset + done));

        if (count < 0)
            cli_fail("%s: cannot read byte %" PRIu64 ": %s", trace->path, offset + done,
                     strerror(errno));
        if (count == 0)
            break;
        done += (size_t)count;
    }
    /* What is read next is no older. Pairs with the running program's buffer_withdraw. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return done;
}
