/* Begins and ends a trace, and keeps its header. */
#include "recorder/file/writer.h"

#include "common/text/value.h"
#include "os/clock.h"
#include "os/message.h"
#include "os/lock.h"
#include "recorder/file/beside.h"
#include "recorder/file/clock_points.h"
#include "recorder/file/file.h"
#include "recorder/file/pool.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    RESERVED_SHARE = 16,
};

uint32_t writer_traces;

static char boot[16]; /* kept, since a forked child may have no /proc */
static uint64_t min_ticks;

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

    if (!*boot)
        system_read_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    memcpy(header.boot, boot, sizeof header.boot);
    if (!file_append(&header, sizeof header, NULL, 0) ||
        !(trace_file.header = file_map(NULL, page_size, 0))) {
        output_remove(&trace_file.output);
        return false;
    }
    /* From here only this mapping holds the lock, since the file is opened anew for the rest. So
       the lock ends with this process, whatever its children inherit. */
    sys_madvise((uintptr_t)trace_file.header, page_size, MADV_DONTFORK);
    output_close(&trace_file.output);
    now = clock_calibrate(start);
    min_ticks = trace_file.header->min_ticks =
        mode == SLED_TRACE_MODE_PROFILE ? 0 : clock_ns_to_ticks(options->min_time);
    return clock_points_append(start) && clock_points_append(now);
}

bool writer_open(const struct options *options, enum sled_trace_mode mode, bool forked)
{
    const struct sled_clock_point start = clock_point();
    const uint64_t realtime = clock_read(CLOCK_REALTIME);
    char line[768];
    struct text error = text_in(line, sizeof line);

    lock(LOCK_WRITER);
    writer_traces++;
    trace_file.size = trace_file.next_disk_check = 0;
    trace_file.max_size = options->max_size;
    trace_file.reserve = options->max_size / RESERVED_SHARE;
    pool_reset();
    beside_reset();
    trace_file.writable = output_create(&trace_file.output, options->output, forked, &error);
    if (!trace_file.writable)
        message("%s. Running untraced.", line);

    const bool opened = trace_file.writable && begin(options, mode, start, realtime);

    if (opened)
        VERBOSE("tracing to %s", output_short_path(&trace_file.output));
    unlock(LOCK_WRITER);
    return opened;
}

void writer_disown(void)
{
    file_disown();
}

void writer_close(void)
{
    lock(LOCK_WRITER);
    /* In a child that has yet to notice its fork, the header is not mapped. */
    if (process.generation)
        file_close();
    else
        file_disown();
    unlock(LOCK_WRITER);
}

bool writer_append(enum sled_chunk_kind kind, const void *body, size_t size)
{
    const struct sled_chunk head = file_chunk_head(kind, body, size);

    lock(LOCK_WRITER);

    const bool written = file_append(&head, sizeof head, body, size);

    unlock(LOCK_WRITER);
    return written;
}

uint64_t writer_size(void)
{
    return __atomic_load_n(&trace_file.size, __ATOMIC_ACQUIRE);
}

uint64_t writer_room(void)
{
    lock(LOCK_WRITER);

    const uint64_t room = file_room();

    unlock(LOCK_WRITER);
    return room;
}

uint64_t writer_min_ticks(void)
{
    return min_ticks;
}

void writer_state_cost(uint64_t call_ticks)
{
    lock(LOCK_WRITER);
    if (trace_file.header)
        trace_file.header->call_ticks = call_ticks;
    unlock(LOCK_WRITER);
}

void writer_add_features(uint64_t features)
{
    lock(LOCK_WRITER);
    if (trace_file.header)
        trace_file.header->features |= features;
    unlock(LOCK_WRITER);
}

void writer_count_lost(int64_t events)
{
    lock(LOCK_WRITER);
    if (trace_file.header)
        trace_file.header->lost_events += (uint64_t)events;
    unlock(LOCK_WRITER);
}

void writer_count_stalls(uint64_t count, uint64_t ticks)
{
    lock(LOCK_WRITER);
    if (trace_file.header) {
        trace_file.header->stalls += count;
        trace_file.header->stall_ticks += ticks;
    }
    unlock(LOCK_WRITER);
}

unsigned writer_describe(char *path)
{
    lock(LOCK_WRITER);
    memcpy(path, trace_file.output.path, sizeof trace_file.output.path);
    unlock(LOCK_WRITER);
    return beside_count();
}

void writer_end(enum sled_trace_ending ending, bool announce)
{
    char size[32];
    struct text text = text_in(size, sizeof size);

    lock(LOCK_WRITER);
    if (clock_points_append(clock_point())) {
        file_end(ending);
        value_format_size(&text, trace_file.size);
        if (announce)
            message("the trace is in %s (%s); read it with sledtrace report",
                    output_short_path(&trace_file.output), size);
        if (ending != SLED_ENDING_EXIT)
            file_close();
    }
    unlock(LOCK_WRITER);
}

void writer_out_of_memory(void)
{
    lock(LOCK_WRITER);
    if (trace_file.writable)
        file_fail(-ENOMEM);
    unlock(LOCK_WRITER);
}

bool writer_reach_max_size(void)
{
    lock(LOCK_WRITER);
    if (trace_file.writable)
        file_fail_at_max_size();
    unlock(LOCK_WRITER);
    return false;
}
