/* Grows the trace file, within max_size and the free disk. */
#include "recorder/file/file.h"

#include "os/clock.h"
#include "os/disk.h"
#include "os/memory.h"
#include "recorder/file/failure.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    DISK_STEP = 4 << 20,
};

struct trace_file trace_file;

static const char zeros[MACHINE_LARGEST_PAGE];

static void mark_ending(enum sled_trace_ending ending)
{
    trace_file.header->end_ticks = clock_ticks();
    trace_file.header->end_size = trace_file.size;
    __atomic_store_n(&trace_file.header->ending, ending, __ATOMIC_RELEASE);
}

/* Gives back the blocks that were allocated ahead. */
static void trim(void)
{
    const int file = output_descriptor(&trace_file.output);

    if (file >= 0)
        sys_ftruncate(file, trace_file.size);
}

void file_end(enum sled_trace_ending ending)
{
    mark_ending(ending);
    trim();
}

void file_disown(void)
{
    trace_file.header = NULL;
    trace_file.writable = false;
    output_close(&trace_file.output);
}

void file_close(void)
{
    if (trace_file.header)
        memory_unmap(trace_file.header, page_size);
    file_disown();
}

/* Always false. */
static bool fail(enum sled_trace_ending ending, long error)
{
    failure_report(output_short_path(&trace_file.output), trace_file.header, ending, error);
    if (trace_file.header)
        file_end(ending);
    file_close();
    return false;
}

bool file_fail(long error)
{
    return fail(error == -ENOMEM                       ? SLED_ENDING_NO_MEMORY
                : error == -ENOSPC || error == -EDQUOT ? SLED_ENDING_DISK_FULL
                                                       : SLED_ENDING_WRITE_FAILED,
                error);
}

void file_fail_at_max_size(void)
{
    fail(SLED_ENDING_MAX_SIZE, 0);
}

uint64_t file_room(void)
{
    const uint64_t left = trace_file.max_size - trace_file.size;

    return left > trace_file.reserve ? left - trace_file.reserve : 0;
}

static bool disk_has_space(int file, size_t size)
{
    if (trace_file.size + size < trace_file.next_disk_check)
        return true;
    trace_file.next_disk_check = trace_file.size + DISK_STEP;
    if (disk_is_low(file, size))
        return false;
    if (trace_file.size >= 2 * DISK_STEP)
        disk_prepare(file, trace_file.size, DISK_STEP + DISK_STEP / 8);
    return true;
}

/* Returns the descriptor, or -1 if the trace has ended. */
static int reserve(size_t size)
{
    if (!trace_file.writable)
        return -1;

    const int file = output_descriptor(&trace_file.output);

    if (size > trace_file.max_size - trace_file.size)
        fail(SLED_ENDING_MAX_SIZE, 0);
    else if (file < 0)
        file_fail(file);
    else if (!disk_has_space(file, size))
        fail(SLED_ENDING_DISK_FULL, 0);
    return trace_file.writable ? file : -1;
}

/* Pairs with writer_size, whose caller reads that much of the file through a mapping. */
static void grow(size_t size)
{
    __atomic_store_n(&trace_file.size, trace_file.size + size, __ATOMIC_RELEASE);
}

bool file_append(const void *head, size_t head_size, const void *body, size_t body_size)
{
    struct iovec parts[2] = {{(void *)head, head_size}, {(void *)body, body_size}};
    const int file = reserve(head_size + body_size);

    if (file < 0)
        return false;

    const long error = disk_write(file, parts, trace_file.size);

    if (error) {
        sys_ftruncate(file, trace_file.size);
        return file_fail(error);
    }
    grow(head_size + body_size);
    return true;
}

void *file_map(void *window, size_t size, uint64_t offset)
{
    const int file = output_descriptor(&trace_file.output);
    uintptr_t address = (uintptr_t)window;
    const int error = file < 0 ? file
                               : sys_mmap(&address, size, PROT_READ | PROT_WRITE,
                                          MAP_SHARED | (window ? MAP_FIXED : 0), file, offset);

    return !error || file_fail(error) ? (void *)address : NULL;
}

bool file_pad_to_page(void)
{
    size_t padding = round_up(trace_file.size, page_size) - trace_file.size;

    if (!padding)
        return trace_file.writable;
    padding += padding < sizeof(struct sled_chunk) ? page_size : 0;

    const struct sled_chunk head = sled_chunk_head(SLED_CHUNK_PADDING, (uint32_t)padding, 0);

    return file_append(&head, sizeof head, zeros, padding - sizeof head);
}

bool file_append_zeros(size_t size)
{
    const int file = reserve(size);
    const long error = file < 0 ? 0 : disk_extend(file, trace_file.size, size);

    if (!error && file >= 0)
        grow(size);
    /* Not every file system can allocate ahead; and any other failure will show again here. */
    for (; error && size && trace_file.writable; size -= page_size)
        file_append(zeros, page_size, NULL, 0);
    return trace_file.writable;
}
