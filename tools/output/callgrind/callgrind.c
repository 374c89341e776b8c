/* The Callgrind format, version 1, for KCachegrind and callgrind_annotate. They take the sum of
   the calls to a function as its inclusive cost. So a call costs only what lies in no other call of
   its function, and calls at the top have a caller too. */
#include "output/export.h"

#include "analysis/call_graph.h"
#include "output/caveats.h"
#include "output/distinct_names.h"
#include "output/signatures.h"
#include "output/split.h"
#include "read/source_lines.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NO_CALLER "[top]"
#define NOT_KNOWN "???"

struct entry {
    char *name; /* NULL if it is not in the graph */
    struct source_line place;
    uint64_t file; /* a digest, or 0 */
    uint32_t object;
    bool is_named; /* its number now stands for its name */
};

struct callgrind {
    FILE *output;
    struct functions *functions;
    struct call_graph graph;
    bool has_split;
    struct entry *entries; /* by function, and then one for NO_CALLER */
    uint32_t no_caller;
    struct keymap files; /* from a digest to a number */
    bool *has_named_object;
};

static void write_costs(const struct callgrind *writer, uint64_t time, struct off_time off)
{
    fprintf(writer->output, " %" PRIu64, time);
    for (enum split_part part = 0; writer->has_split && part < SPLIT_PARTS; part++)
        fprintf(writer->output, " %" PRIu64, split_keyed(time, off, part));
    fputc('\n', writer->output);
}

static void write_sum(const struct callgrind *writer, const char *key)
{
    struct off_time off = {0};
    uint64_t time = 0;

    for (size_t i = 0; i < writer->functions->all.count; i++) {
        time += writer->graph.nodes[i].self;
        off_time_add(&off, writer->graph.nodes[i].self_off);
    }
    fputs(key, writer->output);
    write_costs(writer, time, off);
}

static void write_header(const struct callgrind *writer, const struct traces *traces)
{
    struct caveats caveats =
        caveats_collect(traces, writer->has_split ? writer->graph.nodes : NULL);
    FILE *output = writer->output;

    fputs(CALLGRIND_SIGNATURE, output);
    if (traces->count == 1)
        fprintf(output, "pid: %" PRIu32 "\n", traces->all->header.pid);
    fputs("cmd: ", output);
    escape_terminal(output, writer->functions->binaries.count > 1
                                ? writer->functions->binaries.items[1].path
                                : NOT_KNOWN);
    fputc('\n', output);
    for (size_t i = 0; i < caveats.lines.count; i++)
        fprintf(output, "desc: Note: %s\n", caveats.lines.items[i]);
    fputs("positions: line\nevent: Time : Time (ns)\n", output);
    if (writer->has_split)
        fputs("event: Running : Running (ns)\n"
              "event: Waiting : Waiting (ns)\n"
              "event: Preempted : Preempted (ns)\n"
              "event: Unclassified : Only presumed to be waiting (ns)\n",
              output);
    fprintf(output, "events: Time%s\n",
            writer->has_split ? " Running Waiting Preempted Unclassified" : "");
    write_sum(writer, "summary:");
    caveats_free(&caveats);
}

/* Every name follows a number in brackets, so one that begins with a bracket is still a name. */
static void write_object(struct callgrind *writer, const char *key, const struct entry *entry)
{
    const char *path = writer->functions->binaries.items[entry->object].path;

    fprintf(writer->output, "%s=(%" PRIu32 ")", key, entry->object + 1);
    if (!writer->has_named_object[entry->object]) {
        fputc(' ', writer->output);
        escape_terminal(writer->output, path[strspn(path, " ")] ? path : NOT_KNOWN);
    }
    writer->has_named_object[entry->object] = true;
    fputc('\n', writer->output);
}

/* callgrind_annotate takes its working folder off a function's file but not off a callee's, and
   then lists the function twice, with different costs. No folder begins with "/./". */
static void write_file(struct callgrind *writer, const char *key, const struct entry *entry)
{
    const char *path = entry->place.file;
    const uint32_t known = keymap_get(&writer->files, entry->file);
    const uint32_t number = known ? known : (uint32_t)writer->files.count + 1;

    fprintf(writer->output, "%s=(%" PRIu32 ")", key, number);
    if (!known) {
        keymap_put(&writer->files, entry->file, number);
        fputs(*path == '/' ? " /." : " ", writer->output);
        escape_terminal(writer->output, path[strspn(path, " ")] ? path : NOT_KNOWN);
    }
    fputc('\n', writer->output);
}

static void write_function(struct callgrind *writer, const char *key, uint32_t function)
{
    const char *name = writer->entries[function].name;

    fprintf(writer->output, "%s=(%" PRIu32 ")", key, function + 1);
    if (!writer->entries[function].is_named)
        fprintf(writer->output, " %s", name);
    writer->entries[function].is_named = true;
    fputc('\n', writer->output);
}

static void begin_function(struct callgrind *writer, uint32_t function)
{
    const struct entry *entry = &writer->entries[function];

    fputc('\n', writer->output);
    write_object(writer, "ob", entry);
    write_file(writer, "fl", entry);
    write_function(writer, "fn", function);
}

/* A reader takes the cost of no calls as the caller's own, so calls that began before the trace
   count as one where there are no others. */
static void write_call(struct callgrind *writer, uint32_t caller, const struct call_edge *edge)
{
    const struct entry *from = &writer->entries[caller], *to = &writer->entries[edge->row.function];

    if (to->object != from->object)
        write_object(writer, "cob", to);
    if (to->file != from->file)
        write_file(writer, "cfi", to);
    write_function(writer, "cfn", edge->row.function);
    fprintf(writer->output, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32, MAX(edge->row.calls, 1),
            to->place.line, from->place.line);
    write_costs(writer, edge->outermost, edge->outermost_off);
}

static void write_functions(struct callgrind *writer)
{
    const struct call_edge other_paths = call_graph_other_paths(&writer->graph);
    const struct call_edge *edges = writer->graph.edges.items;
    const size_t count = writer->graph.edges.count;
    size_t next = 0;

    for (uint32_t i = 0; i < writer->no_caller; i++) {
        if (!writer->entries[i].name)
            continue;
        begin_function(writer, i);
        fprintf(writer->output, "%" PRIu32, writer->entries[i].place.line);
        write_costs(writer, writer->graph.nodes[i].self, writer->graph.nodes[i].self_off);
        for (; next < count && edges[next].row.caller == i; next++)
            write_call(writer, i, &edges[next]);
        cli_check_output(writer->output);
    }
    begin_function(writer, writer->no_caller);
    for (; next < count; next++)
        write_call(writer, writer->no_caller, &edges[next]);
    if (writer->entries[FUNCTION_OTHER_PATHS].name)
        write_call(writer, writer->no_caller, &other_paths);
}

static void make_entries(struct callgrind *writer, struct source_lines *lines)
{
    struct functions *functions = writer->functions;
    bool *is_in_graph = call_graph_members(&writer->graph);
    struct distinct_names names = {0};

    writer->entries = xalloc_zeroed(writer->no_caller + 1, sizeof *writer->entries);
    writer->entries[writer->no_caller] = (struct entry){
        distinct_name(&names, functions, FUNCTION_UNKNOWN, NO_CALLER, 0), .place = {"", 0}};
    progress_start(SOURCE_LINES_STEP, writer->no_caller);
    for (uint32_t i = 0; i < writer->no_caller; i++) {
        progress_add(1);
        if (!is_in_graph[i])
            continue;

        const struct source_line place = source_lines_find(lines, i);

        writer->entries[i] = (struct entry){
            .name = distinct_name(&names, functions, i, function_name(functions, i),
                                  writer->graph.nodes[i].marks),
            .place = place,
            .file = place.line ? keymap_digest(0, place.file, strlen(place.file)) : 0,
            .object = functions->all.items[i].binary,
        };
    }
    progress_finish();
    distinct_names_free(&names);
    free(is_in_graph);
}

void export_callgrind(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct source_lines *lines = source_lines_open(&traces->functions);
    struct callgrind writer = {
        .output = output,
        .functions = &traces->functions,
        .has_split = traces_can_split(traces),
        .no_caller = (uint32_t)traces->functions.all.count,
        .has_named_object = xalloc_zeroed(traces->functions.binaries.count, sizeof(bool)),
    };

    (void)options;
    call_graph_build(&writer.graph, traces);
    make_entries(&writer, lines);
    write_header(&writer, traces);
    write_functions(&writer);
    write_sum(&writer, "\ntotals:");
    for (uint32_t i = 0; i <= writer.no_caller; i++)
        free(writer.entries[i].name);
    free(writer.entries);
    free(writer.has_named_object);
    keymap_free(&writer.files);
    call_graph_free(&writer.graph);
    source_lines_close(lines);
}
