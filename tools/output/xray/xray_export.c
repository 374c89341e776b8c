/* XRay's basic log and its YAML map. llvm-xray keeps one stack for each tid and counts a call at
   its exit, so each track has a tid of its own and every counted call has both of its records. */
#include "output/export.h"

#include "map/map_write.h"
#include "map/xray/xray_records.h"
#include "output/signatures.h"
#include "output/spool.h"
#include "output/too_large.h"
#include "replay/call_marks.h"
#include "util/plural.h"

#include <stdlib.h>
#include <sys/param.h>

#define MOST_CALLS 10000000

struct open_call {
    uint32_t function;
    bool is_written;
};

struct xray {
    struct edge_sink sink;
    FILE *output;
    const struct functions *functions;
    uint64_t origin;
    const struct spooled_track *track;
    bool *is_used; /* by function, whose index is its id */

    /* A call is in pieces where a task ends under it. With the task left out, they are joined. */
    ARRAY(struct open_call) open;
    size_t moving; /* how many of the innermost wait for their next piece */
    uint64_t moved_at;

    uint64_t inherited;
    bool has_tasks;
};

static void write_record(struct xray *xray, enum xray_call_kind kind, uint32_t function,
                         uint64_t time)
{
    const struct xray_record record = {
        .type = XRAY_CALL_RECORD,
        .kind = (uint8_t)kind,
        .id = function,
        .call = {xray->origin + time, xray->track->tid, xray->track->pid},
    };

    fwrite_unlocked(&record, sizeof record, 1, xray->output);
    cli_check_output(xray->output);
}

static void open_call(struct xray *xray, const struct edge *edge)
{
    *ARRAY_PUSH(&xray->open) = (struct open_call){edge->function, !edge->origin};
    if (edge->origin) {
        xray->inherited++;
        return;
    }
    xray->is_used[edge->function] = true;
    write_record(xray, XRAY_ENTRY, edge->function, edge->time);
}

static void close_call(struct xray *xray, enum xray_call_kind kind, uint64_t time)
{
    const struct open_call *call = &xray->open.items[--xray->open.count];

    if (call->is_written)
        write_record(xray, kind, call->function, time);
}

/* Their next pieces were cut out of the trace. */
static void close_moving(struct xray *xray)
{
    for (; xray->moving; xray->moving--)
        close_call(xray, XRAY_EXIT, xray->moved_at);
}

static bool continues(const struct xray *xray, const struct edge *edge)
{
    return xray->moving && !edge->is_end && edge->origin & CALL_CONTINUED &&
           xray->open.items[xray->open.count - xray->moving].function == edge->function;
}

static void take_edge(struct edge_sink *sink, const struct edge *edge)
{
    struct xray *xray = (struct xray *)sink;

    if (!function_is_code(&xray->functions->all.items[edge->function])) {
        xray->has_tasks = true;
        return;
    }
    if (edge->time != xray->moved_at)
        close_moving(xray);
    if (edge->is_end && edge->ending == CALL_MOVED) {
        xray->moving++;
        xray->moved_at = edge->time;
    } else if (continues(xray, edge)) {
        xray->moving--;
    } else {
        close_moving(xray);
        /* XRay's tail exit comes at the jump, before the callee. */
        if (edge->is_end)
            close_call(xray, edge->ending == CALL_JUMPED ? XRAY_TAIL : XRAY_EXIT, edge->time);
        else
            open_call(xray, edge);
    }
}

/* `llvm-xray account` refuses any record that is earlier than the log's first. */
static void write_tracks(struct xray *xray, const struct spool *spool)
{
    const struct spooled_track *tracks = spool->tracks.items;
    size_t earliest = 0;

    for (size_t i = 1; i < spool->tracks.count; i++)
        if (tracks[i].first_entry < tracks[earliest].first_entry)
            earliest = i;
    for (size_t i = 0; i < spool->tracks.count; i++) {
        xray->track = &tracks[(earliest + i) % spool->tracks.count];
        spool_play(spool, xray->track, &xray->sink);
        close_moving(xray);
    }
}

/* A trace does not say where its exit sleds were, and llvm-xray needs only the entries. */
static void write_map(FILE *output, struct functions *functions, const bool *is_used)
{
    bool is_empty = true;

    fputs(XRAY_MAP_SIGNATURE, output);
    for (uint32_t i = 0; i < functions->all.count; i++) {
        if (!is_used[i])
            continue;

        const uint64_t address = functions->all.items[i].address;
        char *name =
            xalloc_format("%s%s", function_name(functions, i), function_suffix(functions, i));
        const struct map_sled entry = {
            .place.address = address, .kind = MAP_ENTRY, .version = MAP_XRAY_VERSION};

        map_write_yaml_sled(output, i, address, name, &entry);
        free(name);
        is_empty = false;
    }
    fputs(is_empty ? "[]\n...\n" : "...\n", output);
}

static void state_omissions(const struct xray *xray)
{
    if (xray->inherited)
        cli_warn(
            "note: an XRay log cannot hold a call without its entry, so the callees of %" PRIu64
            " such call%s have no caller",
            xray->inherited, plural(xray->inherited));
    if (xray->has_tasks)
        cli_warn("note: an XRay log holds only functions, so tasks are left out");
}

void export_xray(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct xray xray = {
        .sink.take = take_edge,
        .output = output,
        .functions = &traces->functions,
        .origin = MAX(traces->origin_ns, 1), /* llvm-xray takes 0 for no time */
        .is_used = xalloc_zeroed(traces->functions.all.count, sizeof *xray.is_used),
    };
    struct spool spool;

    spool_fill(&spool, traces, false);
    warn_if_too_large(spool.calls, "calls", MOST_CALLS, "llvm-xray");
    fwrite(XRAY_SIGNATURE, sizeof XRAY_SIGNATURE - 1, 1, output);
    write_tracks(&xray, &spool);
    state_omissions(&xray);
    if (options->map)
        write_map(options->map, &traces->functions, xray.is_used);
    free(xray.is_used);
    free(xray.open.items);
    spool_free(&spool);
}
