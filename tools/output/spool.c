/* When memory is full, each track's edges go to the file as one run, which points to the track's
   run before it. So the cost does not depend on how often the tracks take turns. */
#include "output/spool.h"

#include "output/call_findings.h"
#include "util/cli.h"
#include "util/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define MOST_EDGES_IN_MEMORY (1U << 20)
#define EDGES_READ_AT_ONCE 4096

struct linked_edge {
    struct edge edge;
    uint32_t next;
};

/* It follows its edges in the file. */
struct run {
    uint64_t count;
    uint64_t previous; /* as latest_run */
};

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

static _Noreturn void fail_to_spool(void)
{
    cli_fail("%s: cannot keep a temporary file there: %s; set TMPDIR to a folder with room for 32 "
             "bytes a call",
             temporary_folder(), strerror(errno));
}

static FILE *open_temporary(void)
{
    char *path = xalloc_format("%s/sledtrace-XXXXXX", temporary_folder());
    const int fd = mkstemp(path);
    FILE *file = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w") : NULL;

    if (!file)
        fail_to_spool();
    free(path);
    return file;
}

static void write_run(struct spool *spool, struct spooled_track *track)
{
    const struct run run = {track->waiting, track->latest_run};

    for (uint32_t i = track->first; track->waiting; track->waiting--) {
        fwrite_unlocked(&spool->edges.items[i].edge, sizeof(struct edge), 1, spool->file);
        i = spool->edges.items[i].next;
    }
    fwrite_unlocked(&run, sizeof run, 1, spool->file);
    spool->file_size += run.count * sizeof(struct edge) + sizeof run;
    track->latest_run = spool->file_size;
}

static void make_room(struct spool *spool)
{
    if (!spool->file)
        spool->file = open_temporary();
    for (size_t i = 0; i < spool->waiting_tracks.count; i++)
        write_run(spool, &spool->tracks.items[spool->waiting_tracks.items[i]]);
    if (fflush(spool->file) != 0 || ferror(spool->file))
        fail_to_spool();
    spool->waiting_tracks.count = spool->edges.count = 0;
}

static void add_edge(struct spool *spool, uint32_t track_index, struct edge edge)
{
    struct spooled_track *track = &spool->tracks.items[track_index];

    if (spool->edges.count == MOST_EDGES_IN_MEMORY)
        make_room(spool);

    const uint32_t index = (uint32_t)spool->edges.count;

    *ARRAY_PUSH(&spool->edges) = (struct linked_edge){edge, 0};
    if (track->waiting++) {
        spool->edges.items[track->last].next = index;
    } else {
        track->first = index;
        *ARRAY_PUSH(&spool->waiting_tracks) = track_index;
    }
    track->last = index;
    track->end = edge.time;
}

static void add_track(struct spool *spool, struct track *track, uint64_t start)
{
    const size_t count = spool->tracks.count;
    const uint32_t pid = count && spool->tracks.items[count - 1].trace == track->trace
                             ? spool->tracks.items[count - 1].pid
                             : export_claim_pid(&spool->ids, track->trace);
    char buffer[TRACK_NAME_SIZE];
    const char *name = export_track_name(buffer, track);

    *ARRAY_PUSH(&spool->tracks) = (struct spooled_track){
        .trace = track->trace,
        .name = string_pool_add(&spool->names, name, strlen(name)),
        .pid = pid,
        .tid = export_claim_tid(&spool->ids, track),
        .start = start,
        .first_entry = UINT64_MAX,
    };
    track->tag = (uint32_t)spool->tracks.count;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct spool *spool = (struct spool *)sink;

    (void)caller;
    if (!track->tag)
        add_track(spool, track, call->start);

    uint64_t *first_entry = &spool->tracks.items[track->tag - 1].first_entry;

    if (call->start < *first_entry && !call->origin &&
        function_is_code(&spool->functions->all.items[call->function]))
        *first_entry = call->start;
    spool->calls++;
    add_edge(spool, track->tag - 1,
             (struct edge){call->start, call->function, false, call->origin, 0});
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct spool *spool = (struct spool *)sink;

    bounds_add(&spool->bounds[call->function], call_lasting_marks(call), call->self,
               call_doubt(call));
    add_edge(spool, track->tag - 1,
             (struct edge){call->end, call->function, true, call->origin, (uint8_t)call->ending});
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct spool *spool = (struct spool *)sink;
    const uint32_t function = (uint32_t)spool->functions->all.count + stretch->state;

    if (!stretch_is_drawn(track, call))
        return;
    add_edge(spool, track->tag - 1, (struct edge){stretch->start, function, false, 0, 0});
    add_edge(spool, track->tag - 1, (struct edge){stretch->end, function, true, 0, 0});
}

void spool_fill(struct spool *spool, struct traces *traces, bool takes_stretches)
{
    *spool = (struct spool){
        .sink = {.enter = enter, .leave = leave, .go_off = takes_stretches ? go_off : NULL},
        .functions = &traces->functions};
    spool->bounds = xalloc_zeroed(traces->functions.all.count, sizeof *spool->bounds);
    traces_replay(traces, &spool->sink);
    bounds_state(spool->bounds, &traces->functions);
}

static void read_back(const struct spool *spool, uint64_t offset, void *bytes, size_t size)
{
    if (pread(fileno(spool->file), bytes, size, (off_t)offset) != (ssize_t)size)
        fail_to_spool();
}

struct extent {
    uint64_t offset, count;
};

static void play_extent(const struct spool *spool, struct extent extent, struct edge_sink *sink)
{
    struct edge edges[EDGES_READ_AT_ONCE];

    for (uint64_t done = 0; done < extent.count; done += EDGES_READ_AT_ONCE) {
        const size_t count = MIN(extent.count - done, EDGES_READ_AT_ONCE);

        progress_add(count);
        read_back(spool, extent.offset + done * sizeof *edges, edges, count * sizeof *edges);
        for (size_t i = 0; i < count; i++)
            sink->take(sink, &edges[i]);
    }
}

void spool_play(const struct spool *spool, const struct spooled_track *track,
                struct edge_sink *sink)
{
    ARRAY(struct extent) extents = {0};
    struct run run;

    for (uint64_t end = track->latest_run; end; end = run.previous) {
        read_back(spool, end - sizeof run, &run, sizeof run);
        *ARRAY_PUSH(&extents) =
            (struct extent){end - sizeof run - run.count * sizeof(struct edge), run.count};
    }
    while (extents.count)
        play_extent(spool, extents.items[--extents.count], sink);
    free(extents.items);
    for (uint32_t i = track->first, left = track->waiting; left; left--) {
        sink->take(sink, &spool->edges.items[i].edge);
        i = spool->edges.items[i].next;
    }
}

void spool_free(struct spool *spool)
{
    free(spool->bounds);
    if (spool->file)
        fclose(spool->file);
    free(spool->tracks.items);
    free(spool->edges.items);
    free(spool->waiting_tracks.items);
    string_pool_free(&spool->names);
    export_ids_free(&spool->ids);
}
