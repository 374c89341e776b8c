/* A trace file as a whole: its descriptor, its header, and how it ended. */
#include "read/model.h"

#include "map/open/archive.h"
#include "map/open/elf_map.h"
#include "read/patchings.h"
#include "read/sled/scan.h"
#include "read/sled/writer_lifetime.h"
#include "read/xray/xray_log.h"
#include "util/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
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

static void refuse_map(const struct trace *trace, struct bytes start)
{
    if (map_is_elf(start) || map_is_archive(start))
        cli_fail(
            "%s: is compiled code, not a trace; trace a program with 'sledtrace record -- "
            "COMMAND', list its functions with sledmap, or give it as --map=FILE with an XRay log",
            trace->path);
    if (memmem(start.start, start.size, " id: ", strlen(" id: ")))
        cli_fail("%s: is a YAML map, not a trace; list it with sledmap, or give it as --map=FILE "
                 "with an XRay log",
                 trace->path);
}

static void read_header(struct trace *trace)
{
    struct sled_trace_header *header = &trace->header;
    const size_t size = trace_read(trace, 0, header, sizeof *header);

    if (!size)
        cli_fail("%s: is empty, not a Sled trace", trace->path);
    if (!has_magic(header))
        refuse_map(trace, (struct bytes){(char *)header, size});
    if (!has_magic(header))
        cli_fail("%s: not a Sled trace; make one with 'sledtrace record -- COMMAND'", trace->path);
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
    if (header->size < sizeof *header || header->size % 8 || header->size > SLED_CHUNK_MAX_SIZE)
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

const struct trace_label *trace_label(const struct trace *trace, uint64_t id)
{
    const uint32_t found = keymap_get(&trace->labels_by_id, id);

    return found ? &trace->labels.items[found - 1] : NULL;
}

uint64_t trace_ns(const struct trace *trace, uint64_t ticks)
{
    return timebase_ns(&trace->timebase, MAX(ticks, trace->header.start_ticks));
}

uint64_t trace_duration_ns(const struct trace *trace, uint64_t ticks)
{
    return timebase_line_ns(&(struct timebase_line){.rate = trace->timebase.overall_rate}, ticks);
}

const char *trace_ending(const struct trace *trace)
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

    if (trace->xray)
        return "an XRay log does not say";
    if (trace->running)
        return "the process is still writing it";
    return trace->header.ending < SLED_COUNT(endings)
               ? endings[trace->header.ending]
               : "tracing stopped early for a reason that this sledtrace does not know";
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
               trace_ending(trace));
    if (header->ending != SLED_ENDING_NONE && trace->size < header->end_size)
        notice(&trace->notices, TRACE_DAMAGED,
               "cut off at byte %" PRIu64 " of %" PRIu64 "; copy the file again", trace->size,
               header->end_size);
}

static void finish_clock(struct trace *trace)
{
    if (!timebase_finish(&trace->timebase, trace->header.start_ticks) &&
        trace->header.clock != SLED_CLOCK_MONOTONIC && trace->chunks.count)
        notice(&trace->notices, TRACE_DAMAGED,
               "the clock's rate is missing, so times are in ticks");
    trace->start_ns = timebase_ns(&trace->timebase, trace->header.start_ticks);
}

void trace_open(struct trace *trace, const char *path, struct functions *functions)
{
    *trace = (struct trace){.path = path, .name = "", .options = ""};

    const struct stat status = open_file(trace);
    /* In this order, what is learnt stays true even if the writer ends meanwhile. */
    const struct moment before = lifetime_now();
    const bool held = is_held_by_writer(trace);

    trace->device = status.st_dev;
    trace->inode = status.st_ino;
    if (xray_log_open(trace, functions))
        return;
    read_header(trace);
    trace->size = (uint64_t)lseek(trace->fd, 0, SEEK_END);
    trace->running = held && trace->header.ending == SLED_ENDING_NONE;
    /* A profile counts events as lost for as long as it is adding them. */
    trace->lost_events = trace->running && trace_is_profile(trace) ? 0 : trace->header.lost_events;
    judge_ending(trace);
    trace_scan(trace, functions);
    finish_clock(trace);
    lifetime_settle(trace, before);
    patchings_finish(trace, functions);
    jit_finish(&trace->jit);
}

void trace_close(struct trace *trace)
{
    trace_rest(trace);
    free(trace->strings);
    free(trace->modules.items);
    free(trace->threads.items);
    for (size_t i = 0; i < trace->chunks.count; i++)
        free(trace->chunks.items[i].copy);
    free(trace->chunks.items);
    free(trace->profile_chunks.items);
    free(trace->patchings.items);
    free(trace->timebase.points.items);
    free(trace->low_ids);
    keymap_free(&trace->high_ids);
    free(trace->domains.items);
    free(trace->labels.items);
    keymap_free(&trace->labels_by_id);
    jit_free(&trace->jit);
    xray_log_free(trace->xray);
    notices_free(&trace->notices);
}
