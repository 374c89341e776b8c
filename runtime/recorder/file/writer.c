/* The trace file: its header, its limits, and the space of threads' buffers. */
#include "recorder/file/writer.h"

#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/process.h"
#include "common/text/value.h"
#include "os/disk.h"
#include "recorder/failure.h"
#include "recorder/file/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum {
    DISK_STEP = 4 << 20,
};

struct free_buffer {
    struct free_buffer *next;
    uint64_t offset;
};

uint32_t writer_traces;

static const char zeros[MACHINE_LARGEST_PAGE];

/* Under LOCK_WRITER. */
static struct {
    struct output output;
    struct sled_trace_header *header; /* mapped, so that even a full disk cannot hide an ending */
    bool writable;
    char boot[16]; /* kept, since a forked child may have no /proc */
    uint64_t size;
    uint64_t max_size; /* less what snapshots have taken */
    uint64_t min_ticks;
    unsigned snapshots;
    unsigned saved_snapshots; /* with or without a number */
    uint64_t next_disk_check;
    uint64_t next_clock_point;
    struct free_buffer *free_buffers[32]; /* by the logarithm of their size */
} writer;

static void mark_ending(enum sled_trace_ending ending)
{
    writer.header->end_ticks = clock_ticks();
    writer.header->end_size = writer.size;
    __atomic_store_n(&writer.header->ending, ending, __ATOMIC_RELEASE);
}

/* Gives back the blocks that were allocated ahead. */
static void trim(void)
{
    const int file = output_descriptor(&writer.output);

    if (file >= 0)
        sys_ftruncate(file, writer.size);
}

static void close_trace(void)
{
    if (writer.header)
        memory_unmap(writer.header, page_size);
    writer_disown();
}

/* Always false. */
static bool fail(enum sled_trace_ending ending, long error)
{
    failure_report(output_short_path(&writer.output), writer.header, ending, error);
    if (writer.header) {
        mark_ending(ending);
        trim();
    }
    close_trace();
    return false;
}

static bool fail_with(long error)
{
    return fail(error == -ENOMEM                       ? SLED_ENDING_NO_MEMORY
                : error == -ENOSPC || error == -EDQUOT ? SLED_ENDING_DISK_FULL
                                                       : SLED_ENDING_WRITE_FAILED,
                error);
}

static bool disk_has_room(int file, size_t size)
{
    if (writer.size + size < writer.next_disk_check)
        return true;
    writer.next_disk_check = writer.size + DISK_STEP;
    if (disk_is_low(file, size))
        return false;
    if (writer.size >= 2 * DISK_STEP)
        disk_prepare(file, writer.size, DISK_STEP + DISK_STEP / 8);
    return true;
}

/* Returns the descriptor, or -1 if the trace has ended. */
static int make_room(size_t size)
{
    if (!writer.writable)
        return -1;

    const int file = output_descriptor(&writer.output);

    if (size > writer.max_size - writer.size)
        fail(SLED_ENDING_MAX_SIZE, 0);
    else if (file < 0)
        fail_with(file);
    else if (!disk_has_room(file, size))
        fail(SLED_ENDING_DISK_FULL, 0);
    return writer.writable ? file : -1;
}

/* Pairs with writer_size, whose caller reads that much of the file through a mapping. */
static void grow(size_t size)
{
    __atomic_store_n(&writer.size, writer.size + size, __ATOMIC_RELEASE);
}

static bool append(const void *head, size_t head_size, const void *body, size_t body_size)
{
    struct iovec parts[2] = {{(void *)head, head_size}, {(void *)body, body_size}};
    const int file = make_room(head_size + body_size);

    if (file < 0)
        return false;

    const long error = disk_write(file, parts, writer.size);

    if (error) {
        sys_ftruncate(file, writer.size);
        return fail_with(error);
    }
    grow(head_size + body_size);
    return true;
}

static struct sled_chunk head_for(enum sled_chunk_kind kind, const void *body, size_t size)
{
    return sled_chunk_head(kind, (uint32_t)(sizeof(struct sled_chunk) + size),
                           sled_chunk_body_check(body, size / sizeof(uint64_t)));
}

bool writer_append(enum sled_chunk_kind kind, const void *body, size_t size)
{
    const struct sled_chunk head = head_for(kind, body, size);

    lock(LOCK_WRITER);

    const bool written = append(&head, sizeof head, body, size);

    unlock(LOCK_WRITER);
    return written;
}

/* Points come ever further apart, up to about a second. */
static bool append_clock_point(struct sled_clock_point point)
{
    const struct sled_chunk head = head_for(SLED_CHUNK_CLOCK, &point, sizeof point);

    if (!append(&head, sizeof head, &point, sizeof point))
        return false;

    const uint64_t wait = 8 * (point.ticks - writer.header->start_ticks);

    writer.next_clock_point = point.ticks + (wait < UINT32_MAX ? wait : UINT32_MAX);
    return true;
}

bool writer_keep_time(uint64_t ticks)
{
    if (ticks < __atomic_load_n(&writer.next_clock_point, __ATOMIC_RELAXED))
        return true;
    lock(LOCK_WRITER);

    const bool written = ticks < writer.next_clock_point || append_clock_point(clock_point());

    unlock(LOCK_WRITER);
    return written;
}

/* Over `window`, or if that is NULL, anywhere. Returns NULL if the trace has ended. */
static void *map_file(void *window, size_t size, uint64_t offset)
{
    const int file = output_descriptor(&writer.output);
    uintptr_t address = (uintptr_t)window;
    const int error = file < 0 ? file
                               : sys_mmap(&address, size, PROT_READ | PROT_WRITE,
                                          MAP_SHARED | (window ? MAP_FIXED : 0), file, offset);

    return !error || fail_with(error) ? (void *)address : NULL;
}

static bool begin(const struct options *options, enum sled_trace_mode mode,
                  struct sled_clock_point start, uint64_t realtime)
{
    struct sled_trace_header header = {
        .magic = SLED_TRACE_MAGIC,
        .version = SLED_TRACE_VERSION,
        .size = sizeof header,
        .pid = (uint32_t)sys_getpid(),
        .parent_pid = (uint32_t)sys_getppid(),
        .machine = MACHINE_ELF,
        .clock = (uint8_t)clock_kind,
        .mode = (uint8_t)(options->mode == MODE_ITT ? SLED_TRACE_MODE_ITT : mode),
        .start_ticks = start.ticks,
        .start_realtime_ns = realtime,
    };
    struct sled_clock_point now;

    if (!*writer.boot)
        system_read_file("/proc/sys/kernel/random/boot_id", writer.boot, sizeof writer.boot);
    memcpy(header.boot, writer.boot, sizeof header.boot);
    if (!append(&header, sizeof header, NULL, 0) ||
        !(writer.header = map_file(NULL, page_size, 0))) {
        output_remove(&writer.output);
        return false;
    }
    /* From here only this mapping holds the lock, since the file is opened anew for the rest. So
       the lock ends with this process, whatever its children inherit. */
    sys_madvise((uintptr_t)writer.header, page_size, MADV_DONTFORK);
    output_close(&writer.output);
    now = clock_calibrate(start);
    writer.min_ticks = writer.header->min_ticks =
        mode == SLED_TRACE_MODE_PROFILE ? 0 : clock_ns_to_ticks(options->min_time);
    return append_clock_point(start) && append_clock_point(now);
}

bool writer_open(const struct options *options, enum sled_trace_mode mode, bool forked)
{
    const struct sled_clock_point start = clock_point();
    const uint64_t realtime = clock_read(CLOCK_REALTIME);
    char line[768];
    struct text error = text_in(line, sizeof line);

    lock(LOCK_WRITER);
    writer_traces++;
    writer.size = writer.next_disk_check = writer.snapshots = writer.saved_snapshots = 0;
    writer.max_size = options->max_size;
    memset(writer.free_buffers, 0, sizeof writer.free_buffers);
    writer.writable = output_create(&writer.output, options->output, forked, &error);
    if (!writer.writable)
        message("%s. Running untraced.", line);

    const bool opened = writer.writable && begin(options, mode, start, realtime);

    if (opened)
        VERBOSE("tracing to %s", output_short_path(&writer.output));
    unlock(LOCK_WRITER);
    return opened;
}

void writer_disown(void)
{
    writer.header = NULL;
    writer.writable = false;
    output_close(&writer.output);
}

void writer_close(void)
{
    lock(LOCK_WRITER);
    /* In a child that has yet to notice its fork, the header is not mapped. */
    if (process.generation)
        close_trace();
    else
        writer_disown();
    unlock(LOCK_WRITER);
}

static bool pad_to_page(void)
{
    size_t padding = round_up(writer.size, page_size) - writer.size;

    if (!padding)
        return writer.writable;
    padding += padding < sizeof(struct sled_chunk) ? page_size : 0;

    const struct sled_chunk head = sled_chunk_head(SLED_CHUNK_PADDING, (uint32_t)padding, 0);

    return append(&head, sizeof head, zeros, padding - sizeof head);
}

/* Written out now, so that a full disk is an error here and not a SIGBUS later. */
static uint64_t append_buffer(struct sled_chunk *window, size_t size)
{
    if (!pad_to_page())
        return 0;
    *window = sled_chunk_head(SLED_CHUNK_BUFFER, (uint32_t)size, 0);
    return append(window, size, NULL, 0) ? writer.size - size : 0;
}

static bool append_zeros(size_t size)
{
    const int file = make_room(size);
    const long error = file < 0 ? 0 : disk_extend(file, writer.size, size);

    if (!error && file >= 0)
        grow(size);
    /* Not every file system can allocate ahead; and any other failure will show again here. */
    for (; error && size && writer.writable; size -= page_size)
        append(zeros, page_size, NULL, 0);
    return writer.writable;
}

void *writer_add_region(size_t size, uint64_t *offset)
{
    lock(LOCK_WRITER);

    void *const region =
        pad_to_page() && append_zeros(size) ? map_file(NULL, size, writer.size - size) : NULL;

    *offset = writer.size - size;
    unlock(LOCK_WRITER);
    return region;
}

bool writer_map_over(void *window, size_t size, uint64_t offset)
{
    lock(LOCK_WRITER);

    const bool mapped = writer.writable && map_file(window, size, offset);

    unlock(LOCK_WRITER);
    return mapped;
}

uint64_t writer_size(void)
{
    return __atomic_load_n(&writer.size, __ATOMIC_ACQUIRE);
}

uint64_t writer_min_ticks(void)
{
    return writer.min_ticks;
}

void writer_state_cost(uint64_t call_ticks)
{
    lock(LOCK_WRITER);
    if (writer.header)
        writer.header->call_ticks = call_ticks;
    unlock(LOCK_WRITER);
}

void writer_count_lost(int64_t events)
{
    lock(LOCK_WRITER);
    if (writer.header)
        writer.header->lost_events += (uint64_t)events;
    unlock(LOCK_WRITER);
}

void writer_count_stalls(uint64_t count, uint64_t ticks)
{
    lock(LOCK_WRITER);
    if (writer.header) {
        writer.header->stalls += count;
        writer.header->stall_ticks += ticks;
    }
    unlock(LOCK_WRITER);
}

const void *writer_map_for_reading(size_t size)
{
    lock(LOCK_WRITER);

    const int file = writer.writable ? output_descriptor(&writer.output) : -EBADF;
    uintptr_t address = 0;

    if (file >= 0)
        sys_mmap(&address, size, PROT_READ, MAP_SHARED, file, 0);
    unlock(LOCK_WRITER);
    return (const void *)address;
}

static bool take_allowance(size_t size, struct output *trace, unsigned *number)
{
    lock(LOCK_WRITER);

    const bool fits = size <= writer.max_size - writer.size;

    writer.max_size -= fits ? size : 0;
    *trace = writer.output;
    if (fits && number)
        *number = ++writer.snapshots;
    unlock(LOCK_WRITER);
    return fits;
}

int writer_save_beside(struct output *output, const char *path, const void *bytes, size_t size,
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
    __atomic_add_fetch(&writer.saved_snapshots, !error, __ATOMIC_RELAXED);
    return (int)-error;
}

unsigned writer_describe(char *path)
{
    lock(LOCK_WRITER);
    memcpy(path, writer.output.path, sizeof writer.output.path);
    unlock(LOCK_WRITER);
    return __atomic_load_n(&writer.saved_snapshots, __ATOMIC_RELAXED);
}

uint64_t writer_take_buffer(struct sled_chunk *window, size_t size)
{
    struct free_buffer **list = &writer.free_buffers[__builtin_ctzl(size)];
    lock(LOCK_WRITER);

    struct free_buffer *reused = *list;
    uint64_t offset = reused ? reused->offset : append_buffer(window, size);

    if (reused) {
        *list = reused->next;
        memory_free(reused, sizeof *reused);
    }
    if (!writer.writable || !map_file(window, size, offset))
        offset = 0;
    unlock(LOCK_WRITER);
    return offset;
}

void writer_return_buffer(uint64_t offset, size_t size)
{
    struct free_buffer **list = &writer.free_buffers[__builtin_ctzl(size)];
    struct free_buffer *buffer = memory_allocate(sizeof *buffer);

    if (!buffer)
        return;
    lock(LOCK_WRITER);
    *buffer = (struct free_buffer){*list, offset};
    *list = buffer;
    unlock(LOCK_WRITER);
}

void writer_end(enum sled_trace_ending ending, bool announce)
{
    char size[32];
    struct text text = text_in(size, sizeof size);

    lock(LOCK_WRITER);
    if (append_clock_point(clock_point())) {
        mark_ending(ending);
        trim();
        value_format_size(&text, writer.size);
        if (announce)
            message("the trace is in %s (%s); read it with sledtrace report",
                    output_short_path(&writer.output), size);
        if (ending != SLED_ENDING_EXIT)
            close_trace();
    }
    unlock(LOCK_WRITER);
}

void writer_out_of_memory(void)
{
    lock(LOCK_WRITER);
    if (writer.writable)
        fail_with(-ENOMEM);
    unlock(LOCK_WRITER);
}
