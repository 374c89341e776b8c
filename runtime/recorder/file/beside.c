/* Numbers and writes the files beside the trace. */
#include "recorder/file/beside.h"

#include "common/text/text.h"
#include "os/disk.h"
#include "os/lock.h"
#include "recorder/file/file.h"

#include <errno.h>
#include <sys/mman.h>

static unsigned snapshots;       /* the last number given, under LOCK_WRITER */
static unsigned saved_snapshots; /* with or without a number */

void beside_reset(void)
{
    snapshots = saved_snapshots = 0;
}

const void *beside_map_trace(size_t size)
{
    lock(LOCK_WRITER);

    const int file = trace_file.writable ? output_descriptor(&trace_file.output) : -EBADF;
    uintptr_t address = 0;

    if (file >= 0)
        sys_mmap(&address, size, PROT_READ, MAP_SHARED, file, 0);
    unlock(LOCK_WRITER);
    return (const void *)address;
}

static bool take_allowance(size_t size, struct output *trace, unsigned *number)
{
    lock(LOCK_WRITER);

    const bool fits = size <= trace_file.max_size - trace_file.size;

    trace_file.max_size -= fits ? size : 0;
    *trace = trace_file.output;
    if (fits && number)
        *number = ++snapshots;
    unlock(LOCK_WRITER);
    return fits;
}

int beside_save(struct output *output, const char *path, const void *bytes, size_t size,
                struct text *problem)
{
    struct iovec parts[2] = {{(void *)bytes, size}, {NULL, 0}};
    unsigned number = 0;

    if (!take_allowance(size, output, path ? NULL : &number)) {
        text_format(problem, "it would pass max_size; raise that");
        return EFBIG;
    }
    if (!output_create_snapshot(output, path, number, problem))
        return EIO;

    const bool full = disk_is_low(output->descriptor, size);
    const long error = full ? -ENOSPC : disk_write(output->descriptor, parts, 0);

    if (error) {
        text_format(problem, "cannot write %s: %s", output_short_path(output),
                    full ? "under 256M of disk would be left" : system_error(error));
        output_remove(output);
    }
    output_close(output);
    __atomic_add_fetch(&saved_snapshots, !error, __ATOMIC_RELAXED);
    return (int)-error;
}

unsigned beside_count(void)
{
    return __atomic_load_n(&saved_snapshots, __ATOMIC_RELAXED);
}
