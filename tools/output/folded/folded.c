/* Folded stacks, as flame graph tools read them: "main;parse;next 1234". */
#include "output/export.h"

#include "analysis/call_tree.h"
#include "output/bounds.h"
#include "output/call_findings.h"
#include "output/export_names.h"
#include "output/too_large.h"
#include "replay/call_marks.h"
#include "util/cli.h"
#include "util/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Leaked tasks nest without end, and every line would repeat them all. */
#define MOST_TASKS_IN_A_ROW 1000

#define MOST_LINES 1000000

struct path {
    ARRAY(char) text;
    ARRAY(size_t) ends; /* of the text, at each depth */
};

struct folded {
    struct call_tree_reader reader;
    FILE *output;
    enum export_weight weight;
    struct export_names names;
    struct path path;
    uint64_t lines;
    struct function_bounds *bounds;
};

/* The format has no quoting, so a semicolon is spelt as control characters are. So is the space
   before a final number, which flamegraph.pl would take for a second weight. */
static void write_frame(FILE *output, const char *name)
{
    char *copy = xalloc_string(name);
    char *space = strrchr(copy, ' ');
    const bool ends_in_number = space && !space[1 + strspn(space + 1, "0123456789.")];

    if (ends_in_number)
        *space = '\0';
    for (char *rest = copy; rest;) {
        escape_terminal(output, strsep(&rest, ";"));
        fputs(rest ? "\\x3b" : "", output);
    }
    if (ends_in_number)
        fprintf(output, "\\x20%s", space + 1);
    free(copy);
}

static void set_frame(struct path *path, uint32_t depth, const char *name, const char *suffix)
{
    const size_t length = strlen(name) + strlen(suffix);

    ARRAY_RESERVE(&path->ends, depth + 1);
    path->text.count = depth ? path->ends.items[depth - 1] : 0;
    if (depth)
        *ARRAY_PUSH(&path->text) = ';';
    ARRAY_RESERVE(&path->text, path->text.count + length + 1);
    snprintf(path->text.items + path->text.count, length + 1, "%s%s", name, suffix);
    path->ends.items[depth] = path->text.count + length;
}

/* `last_frame` is one more for the path, or "". */
static void write_line(struct folded *folded, const char *last_frame, uint64_t weight)
{
    if (weight)
        fprintf(folded->output, "%s%s%s %" PRIu64 "\n", folded->path.text.items,
                *last_frame ? ";" : "", last_frame, weight);
    folded->lines += weight != 0;
}

static void write_part(struct call_tree_reader *reader, const struct call_tree *tree)
{
    struct folded *folded = (struct folded *)reader;

    for (uint32_t i = call_tree_next(tree, 0); i; i = call_tree_next(tree, i)) {
        const struct call_node *node = call_tree_node(tree, i);

        set_frame(&folded->path, node->depth, export_name(&folded->names, node->function),
                  function_suffix(folded->names.functions, node->function));
        write_line(folded, "",
                   weight_known(folded->weight, node->calls, node->self, node->self_off));
        if (weight_presumes(folded->weight))
            write_line(folded, stretch_name(OFF_UNKNOWN), node->self_off.unknown);
        bounds_add(&folded->bounds[node->function], node->marks, node->self, node->doubt);
        cli_check_output(folded->output);
    }
}

void export_folded(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct folded folded = {
        .reader.read = write_part,
        .output = output,
        .weight = options->weight,
        .names = export_names_start(&traces->functions, write_frame),
        .bounds = xalloc_zeroed(traces->functions.all.count, sizeof *folded.bounds),
    };

    if (call_tree_stream(&folded.reader, traces, MOST_TASKS_IN_A_ROW))
        cli_warn("note: tasks that lie more than %d deep in one another are shown at that depth",
                 MOST_TASKS_IN_A_ROW);
    warn_if_too_large(folded.lines, "lines", MOST_LINES, "a flame graph");
    if (options->weight != WEIGHT_CALLS)
        bounds_state(folded.bounds, &traces->functions);
    free(folded.bounds);
    free(folded.path.text.items);
    free(folded.path.ends.items);
    export_names_free(&folded.names);
}
