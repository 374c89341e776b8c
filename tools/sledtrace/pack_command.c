/* The command line of `sledtrace pack`, and the care that replacing a trace takes. */
#include "common/text/value.h"
#include "output/destination.h"
#include "output/packed/packed_trace.h"
#include "read/sled/sled_reader.h"
#include "read/trace_file.h"
#include "sledtrace/command.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns a descriptor that keeps writers away: a new run leaves a locked trace where it is. */
static int hold(const struct trace *trace, struct stat *status)
{
    const int fd = dup(trace->fd);

    if (trace->running || (flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        fstat(fd, status) != 0 || (uint64_t)status->st_size != trace->size)
        cli_fail("%s: is still being written; pack it once tracing has ended, or pack a snapshot",
                 trace->path);
    return fd;
}

static bool is_packed_copy(const char *path, const struct trace *trace)
{
    struct sled_trace_header header;

    return trace_peek(path, &header) && header.features & SLED_TRACE_FEATURE_PACKED &&
           trace_headers_are_alike(&header, &trace->header);
}

static void check_output(const char *path, const struct trace *trace, const struct stat *source)
{
    struct stat status;

    if (stat(path, &status) != 0 || is_same_file(&status, source))
        return;
    if (!S_ISREG(status.st_mode))
        cli_fail("%s: is not a regular file; give -o the name of one", path);
    if (status.st_size && !is_packed_copy(path, trace))
        cli_fail("%s: is not a packed copy of this trace, and would be destroyed; give -o another "
                 "name, or remove it first",
                 path);
}

static void refuse_damage(struct traces *traces)
{
    traces->least_stated = TRACE_DAMAGED;
    traces_replay(traces, &(struct call_sink){0});
    if (notices_state(&traces->all->notices) == TRACE_DAMAGED)
        cli_fail("%s: is damaged, and packing would lose what may yet be saved; it is left as it "
                 "is, and zstd can compress it",
                 traces->all->path);
    trace_wake(traces->all);
}

/* A trace can hold what its owner would not show, and its date tells which run it was. Not every
   user or file system can keep all of that. */
static void keep_attributes(int fd, const struct stat *source, bool in_place)
{
    const bool has_group = fchown(fd, in_place ? source->st_uid : (uid_t)-1, source->st_gid) == 0;

    (void)fchmod(fd, source->st_mode & (has_group ? DEFFILEMODE : S_IRUSR | S_IWUSR));
    (void)futimens(fd, (struct timespec[]){source->st_atim, source->st_mtim});
}

static void require_unchanged(const struct trace *trace, const struct stat *before)
{
    struct stat now;

    if (stat(trace->path, &now) != 0 || !is_same_file(&now, before) ||
        now.st_size != before->st_size || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != before->st_mtim.tv_nsec)
        cli_fail("%s: changed while it was being packed; try again", trace->path);
}

static uint64_t write_file(struct trace *trace, const struct stat *source, const char *path)
{
    struct stat earlier;
    const bool in_place = stat(path, &earlier) == 0 && is_same_file(&earlier, source);
    struct destination destination = destination_open_private(path);
    const uint64_t size = packed_trace_write(trace, destination.stream);

    /* Or a crash of the machine could leave neither the trace nor its copy. */
    if (fflush(destination.stream) != 0 || (fsync(fileno(destination.stream)) && errno != EINVAL))
        cli_fail("%s: cannot write: %s", path, strerror(errno));
    keep_attributes(fileno(destination.stream), source, in_place);
    destination_close(&destination);
    require_unchanged(trace, source);
    destination_commit(&destination);
    return size;
}

static void announce(const char *path, uint64_t before, uint64_t after)
{
    char old_size[32], new_size[32];
    struct text old_text = text_in(old_size, sizeof old_size);
    struct text new_text = text_in(new_size, sizeof new_size);

    value_format_size(&old_text, before);
    value_format_size(&new_text, after);
    cli_warn("the packed trace is in %s (%s, from %s)", path, new_size, old_size);
}

static int run(int argc, char **argv)
{
    const char *output = NULL;
    struct sled_trace_header header;
    struct traces traces;
    struct stat source;

    for (int option; (option = command_next_option(argc, argv, "o:h", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        else
            command_help(&pack_command);
    }
    if (command_cuts())
        cli_usage_error("pack keeps a whole trace, since it may replace the only copy; cut it down "
                        "when you read or export it");
    if (optind == argc)
        cli_usage_error("name a trace, as in 'sledtrace pack app.sled'");
    if (optind + 1 < argc)
        cli_usage_error("pack takes one trace; for several, run it on each");
    if (output && (!*output || strcmp(output, "-") == 0))
        cli_usage_error(
            "-o needs the name of a file, since a packed trace is not written in order");
    traces_open(&traces, argv + optind, 1);

    struct trace *trace = traces.all;

    if (!trace_peek(trace->path, &header))
        cli_fail("%s: is an XRay log, and only Sled's traces can be packed; zstd can compress it",
                 trace->path);
    output = output ? output : trace->path;

    const int held = hold(trace, &source);

    check_output(output, trace, &source);
    refuse_damage(&traces);
    announce(output, trace->size, write_file(trace, &source, output));
    close(held);
    traces_close(&traces);
    return CLI_SUCCESS;
}

const struct command pack_command = {
    "pack",
    "compress a trace, which every command then reads as it is",
    "Usage: sledtrace pack [-o PATH] TRACE\n"
    "Compresses a trace, snapshot, flight recording or profile, and loses nothing. Every command\n"
    "reads the result as it is. The trace is replaced only once its packed copy is whole; one "
    "that\n"
    "is damaged, or is still being written, is left alone.\n"
    "\n"
    "  -o, --output=PATH  write the packed trace there, and keep TRACE\n"
    "\n"
    "Examples:\n"
    "  sledtrace pack app.sled\n"
    "  sledtrace pack -o small.sled app.sled\n",
    OPTIONS_OF_NONE,
    run,
};
