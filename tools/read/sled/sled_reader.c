/* A Sled trace as a whole: its header, its clock, and how it ended. */
#include "read/sled/sled_reader.h"

#include "common/abi/packed.h"
#include "read/patchings.h"
#include "read/sled/scan.h"
#include "read/sled/writer_lifetime.h"
#include "read/trace_file.h"
#include "util/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_magic(const struct sled_trace_header *header)
{
    return memcmp(header->magic, SLED_TRACE_MAGIC, sizeof header->magic) == 0;
}

bool trace_peek(const char *path, struct sled_trace_header *header)
{
    struct stat status;
    const bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return false;

    const bool has_header = read(fd, header, sizeof *header) == sizeof *header;

    close(fd);
    return has_header && has_magic(header);
}

static void read_header(struct trace *trace)
{
    struct sled_trace_header *header = &trace->header;
    const size_t size = trace_read(trace, 0, header, sizeof *header);

    if (size < sizeof *header)
        cli_fail("%s: cut off at byte %zu, inside its header", trace->path, size);
    if (header->version < SLED_TRACE_OLDEST_VERSION || header->version > SLED_TRACE_VERSION)
        cli_fail("%s: has trace format %" PRIu32
                 ", but this sledtrace reads formats %d to %d; use the "
                 "sledtrace of the Sled that wrote it",
                 trace->path, header->version, SLED_TRACE_OLDEST_VERSION, SLED_TRACE_VERSION);
    if (header->features & ~SLED_TRACE_KNOWN_FEATURES)
        cli_fail("%s: needs features that this sledtrace lacks (bits 0x%" PRIx64 "); use the "
                 "sledtrace of the Sled that wrote it",
                 trace->path, header->features & ~SLED_TRACE_KNOWN_FEATURES);
    if (header->size <
            (trace_is_packed(trace) ? sizeof(struct sled_packed_header) : sizeof *header) ||
        header->size % 8 || header->size > SLED_CHUNK_MAX_SIZE)
        cli_fail("%s: damaged: its header cannot be %" PRIu32 " bytes long", trace->path,
                 header->size);
}

static bool is_held_by_writer(const struct trace *trace)
{
    if (flock(trace->fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(trace->fd, LOCK_UN);
    return false;
}

static const char *mode_name(uint8_t mode)
{
    static const char *const names[] = {[SLED_TRACE_MODE_TRACE] = "trace",
                                        [SLED_TRACE_MODE_ITT] = "itt",
                                        [SLED_TRACE_MODE_FLIGHT] = "flight",
                                        [SLED_TRACE_MODE_PROFILE] = "profile"};

    return mode < SLED_COUNT(names) && names[mode] ? names[mode] : "unknown";
}

static const char *describe_ending(const struct trace *trace)
{
    static const char *const endings[] = {
        [SLED_ENDING_NONE] = "the process was killed, crashed, or left by _exit or exec",
        [SLED_ENDING_EXIT] = "the process exited",
        [SLED_ENDING_STOPPED] = "tracing was stopped",
        [SLED_ENDING_MAX_SIZE] =
            "tracing stopped early at max_size; raise it, or trace less with only= or skip=",
        [SLED_ENDING_DISK_FULL] = "tracing stopped early because the disk was nearly full",
        [SLED_ENDING_WRITE_FAILED] = "tracing stopped early because the trace could not be written",
        [SLED_ENDING_NO_MEMORY] = "tracing stopped early for lack of memory",
        [SLED_ENDING_SNAPSHOT] = "a snapshot was saved, and recording went on",
    };

    if (trace->running)
        return "the process is still writing it";
    return trace->header.ending < SLED_COUNT(endings)
               ? endings[trace->header.ending]
               : "tracing stopped early for a reason that this sledtrace does not know";
}

static uint64_t least_size(const struct trace *trace)
{
    struct sled_packed_header packed = {0};

    if (!trace_is_packed(trace))
        return trace->header.ending != SLED_ENDING_NONE ? trace->header.end_size : 0;
    if (trace_read(trace, 0, &packed, sizeof packed) < sizeof packed)
        cli_fail("%s: cut off at byte %" PRIu64 ", inside its header", trace->path, trace->size);
    return packed.file_size;
}

static void judge_ending(struct trace *trace)
{
    const struct sled_trace_header *header = &trace->header;

    if (trace_is_flight(trace))
        notice(&trace->notices, TRACE_WHOLE,
               "a flight recording holds only the latest stretch of each thread");
    if (header->ending != SLED_ENDING_EXIT && header->ending != SLED_ENDING_STOPPED &&
        header->ending != SLED_ENDING_SNAPSHOT)
        notice(&trace->notices,
               header->ending == SLED_ENDING_NONE ? TRACE_UNENDED : TRACE_INCOMPLETE, "%s",
               trace->ending);
    if (trace->size < least_size(trace))
        notice(&trace->notices, TRACE_DAMAGED,
               "cut off at byte %" PRIu64 " of %" PRIu64 "; copy the file again", trace->size,
               least_size(trace));
}

static void finish_clock(struct trace *trace)
{
    if (!timebase_finish(&trace->timebase, trace->header.start_ticks) &&
        trace->header.clock != SLED_CLOCK_MONOTONIC && trace->chunks.count)
        notice(&trace->notices, TRACE_DAMAGED,
               "the clock's rate is missing, so times are in ticks");
    trace->start_ns = timebase_ns(&trace->timebase, trace->header.start_ticks);
}

static bool open_trace(struct trace *trace, struct functions *functions)
{
    struct sled_trace_header start = {0};

    trace_read(trace, 0, &start, sizeof start.magic);
    if (!has_magic(&start))
        return false;

    /* In this order, what is learnt stays true even if the writer ends meanwhile. */
    const struct moment before = lifetime_now();
    const bool held = is_held_by_writer(trace);

    read_header(trace);
    trace->size = (uint64_t)lseek(trace->fd, 0, SEEK_END);
    trace->running = held && trace->header.ending == SLED_ENDING_NONE && !trace_is_packed(trace);
    trace->mode_name = mode_name(trace->header.mode);
    trace->ending = describe_ending(trace);
    trace->has_date = true;
    /* A profile counts events as lost for as long as it is adding them. */
    trace->lost_events = trace->running && trace_is_profile(trace) ? 0 : trace->header.lost_events;
    judge_ending(trace);
    trace_scan(trace, functions);
    finish_clock(trace);
    lifetime_settle(trace, before);
    patchings_finish(trace, functions);
    jit_finish(&trace->jit);
    return true;
}

const struct reader sled_reader = {.open = open_trace};
