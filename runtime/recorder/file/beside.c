/* Numbers, writes and replaces the files beside the trace. */
#include "recorder/file/beside.h"

#include "common/text/text.h"
#include "os/disk.h"
#include "os/lock.h"
#include "os/memory.h"
#include "recorder/file/file.h"
#include "recorder/file/place.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum presence {
    PRESENT,
    GONE,
    OUT_OF_REACH,
};

/* Under LOCK_WRITER. */
static unsigned last_number;
static unsigned saved; /* with or without a number */

void beside_reset(void)
{
    last_number = saved = 0;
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

/* A deleted file's inode is soon used again, so this looks at the contents too. */
static enum presence look_for(const struct beside_mark *mark)
{
    const char *const path = place_reach(mark->path);
    struct sled_trace_header header = {0};
    struct stat status = {0};
    const int error = sys_stat(path, &status, AT_SYMLINK_NOFOLLOW);

    if (error)
        return error == -ENOENT && !place_is_shut(error) ? GONE : OUT_OF_REACH;
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size != mark->header.end_size ||
        !file_identities_agree(file_identity_of(&status), mark->identity))
        return GONE;

    const int file = sys_open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0);

    if (file < 0)
        return OUT_OF_REACH;
    sys_pread(file, &header, sizeof header, 0);
    sys_close(file);
    return memcmp(&header, &mark->header, sizeof header) == 0 ? PRESENT : GONE;
}

static bool has_forerunner(const struct beside_file *file)
{
    return file->mark && file->mark->path;
}

/* The space of a file that is giving way. */
static uint64_t inherited_size(const struct beside_file *file)
{
    return file->is_successor || file->fills_place ? file->mark->header.end_size : 0;
}

static void fail(struct beside_file *file, long error, const char *verb, const char *cause)
{
    text_format(file->problem, "cannot %s %s: %s", verb,
                file->is_successor ? file->mark->path : output_short_path(&file->output), cause);
    file->error = (int)-error;
}

static void choose_place(struct beside_file *file)
{
    const enum presence presence = has_forerunner(file) ? look_for(file->mark) : OUT_OF_REACH;

    file->is_successor = presence == PRESENT;
    file->fills_place = presence == GONE;
    lock(LOCK_WRITER);
    file->output = trace_file.output;
    file->number = presence == OUT_OF_REACH ? last_number + 1 : file->mark->number;
    unlock(LOCK_WRITER);
}

static void create(struct beside_file *file)
{
    if (file->is_successor) {
        const int error = output_create_successor(&file->output, file->mark->path);

        if (error)
            fail(file, error, "replace", system_error(error));
    } else if (!output_create_snapshot(&file->output, file->path, &file->number, file->problem)) {
        file->error = EIO;
    }
    file->is_open = !file->error;
}

static void take_allowance(struct beside_file *file, uint64_t size)
{
    const uint64_t allowed = file->allowance + inherited_size(file);
    const uint64_t more = size > allowed ? size - allowed : 0;

    lock(LOCK_WRITER);
    if (more <= file_room()) {
        trace_file.max_size -= more;
        file->allowance += more;
    } else {
        text_format(file->problem, "it would pass max_size; raise that");
        file->error = EFBIG;
    }
    unlock(LOCK_WRITER);
}

void beside_write(struct beside_file *file, const void *bytes, size_t size, uint64_t offset)
{
    struct iovec parts[2] = {{(void *)bytes, size}, {NULL, 0}};

    if (!file->error && !file->is_open)
        choose_place(file);
    if (!file->error)
        take_allowance(file, offset + size);
    if (!file->error && !file->is_open)
        create(file);
    if (file->error)
        return;

    /* The program may have closed it meanwhile, and opened a file of its own. */
    const int descriptor = output_descriptor(&file->output);
    const bool full = descriptor >= 0 && disk_is_low(descriptor, size);
    const long error = descriptor < 0 ? descriptor
                       : full         ? -ENOSPC
                                      : disk_write(descriptor, parts, offset);

    if (error)
        fail(file, error == -EFBIG ? -EIO : error, "write",
             full ? "under 256M of disk would be left" : system_error(error));
}

/* The writing took a while, so the other file is looked at again. */
static void succeed(struct beside_file *file)
{
    const char *const path = file->mark->path;
    const char *const from = place_reach(file->output.path), *const to = place_reach(path);
    const int error = look_for(file->mark) == PRESENT ? sys_rename(from, to, 0)
                                                      : output_rename_unless_taken(from, to);

    if (error)
        fail(file, error, "replace", system_error(error));
    else
        memcpy(file->output.path, path, strlen(path) + 1);
}

static void settle_account(const struct beside_file *file, uint64_t size)
{
    lock(LOCK_WRITER);
    trace_file.max_size += file->allowance;
    if (!file->error) {
        trace_file.max_size = trace_file.max_size + inherited_size(file) - size;
        saved += !inherited_size(file);
        if (!file->path && file->number > last_number)
            last_number = file->number;
    }
    unlock(LOCK_WRITER);
}

int beside_finish(struct beside_file *file, const struct sled_trace_header *header)
{
    if (!file->error && file_is(file->output.descriptor, file->output.identity))
        sys_ftruncate(file->output.descriptor, header->end_size);
    if (!file->error && file->is_successor)
        succeed(file);
    if (file->error && file->is_open)
        output_remove(&file->output);
    if (file->is_open)
        output_close(&file->output);
    settle_account(file, header->end_size);
    if (!file->error && file->mark) {
        beside_forget(file->mark);
        *file->mark =
            (struct beside_mark){memory_copy_string(file->output.path, strlen(file->output.path)),
                                 file->number, file->output.identity, *header};
    }
    return file->error;
}

void beside_vacate(struct beside_mark *mark)
{
    const enum presence presence = look_for(mark);

    if (presence == OUT_OF_REACH || (presence == PRESENT && sys_unlink(place_reach(mark->path))))
        return;
    lock(LOCK_WRITER);
    trace_file.max_size += mark->header.end_size;
    saved--;
    unlock(LOCK_WRITER);
    mark->header.end_size = 0;
}

void beside_forget(struct beside_mark *mark)
{
    if (mark->path)
        memory_free(mark->path, strlen(mark->path) + 1);
    mark->path = NULL;
}

unsigned beside_count(void)
{
    return __atomic_load_n(&saved, __ATOMIC_RELAXED);
}
