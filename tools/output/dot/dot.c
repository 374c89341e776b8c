/* A call graph in Graphviz's language. */
#include "output/export.h"

#include "output/caveats.h"
#include "output/distinct_names.h"
#include "output/dot/dot_choice.h"
#include "output/export_names.h"
#include "output/signatures.h"
#include "replay/call_marks.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/shorten.h"
#include "util/table.h"
#include "util/plural.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    USUAL_FUNCTIONS = 30,
    NAME_WIDTH = 40,
    CAPTION_WIDTH = 110,
    /* In bytes. Graphviz refuses very wide nodes, and strings of 16 KB. */
    LONGEST_LINE = 200,
    LONGEST_TOOLTIP = 2000,
};

struct dot {
    FILE *output;
    struct functions *functions;
    struct call_graph graph;
    enum export_weight weight;
    uint64_t whole; /* the weight of all calls */
    struct shortener bare_names, short_names;
    struct distinct_names names;
};

/* Writes inside quotes what escape_terminal has been over. Graphviz reads entities there too. A
   tooltip's backslashes are read twice. */
static void write_text(FILE *output, const char *text, size_t most, const char *backslash)
{
    for (size_t i = 0; text[i]; i++) {
        if (i >= most && (text[i] & 0xc0) != 0x80) {
            fputs(SHORTEN_ELLIPSIS, output);
            return;
        }
        if (text[i] == '\\')
            fputs(backslash, output);
        else if (text[i] == '"')
            fputs("\\\"", output);
        else if (text[i] == '&')
            fputs("&amp;", output);
        else
            fputc(text[i], output);
    }
}

static void write_line(FILE *output, const char *text)
{
    write_text(output, text, LONGEST_LINE, "\\\\");
}

static double share_of(const struct dot *dot, uint64_t weight)
{
    return dot->whole ? (double)weight / (double)dot->whole : 0;
}

static void write_time(const struct dot *dot, const char *before, uint64_t ns)
{
    char text[TABLE_CELL_SIZE];

    fprintf(dot->output, "\\n%s %s", before, table_format_time(text, ns));
    if (dot->weight != WEIGHT_CALLS)
        fprintf(dot->output, " (%.1f%%)", 100 * share_of(dot, ns));
}

/* Times are still shown where calls are what weighs. */
static enum export_weight time_weight(const struct dot *dot)
{
    return dot->weight == WEIGHT_CALLS ? WEIGHT_TIME : dot->weight;
}

static char *short_name(struct dot *dot, uint32_t function)
{
    const struct function *subject = &dot->functions->all.items[function];
    const char *name = function_name(dot->functions, function);

    /* A YAML map has C++ names that are demangled already. */
    if (function_is_code(subject) &&
        (strcmp(name, subject->linker_name) != 0 || strstr(name, "::")))
        name = shorten_to_bare(&dot->bare_names, name);
    return distinct_name(&dot->names, dot->functions, function,
                         shorten_label(&dot->short_names, name, NAME_WIDTH), 0);
}

static void write_node(struct dot *dot, uint32_t function)
{
    const struct tally_row row = function == FUNCTION_OTHER_PATHS
                                     ? call_graph_other_paths(&dot->graph).row
                                     : dot->graph.nodes[function];
    const double heat = sqrt(MIN(share_of(dot, self_weight(&row, dot->weight)), 1));
    char *name = short_name(dot, function);
    char *whole = export_spell(escape_terminal, function_name(dot->functions, function));
    char words[MARKS_TEXT_SIZE];
    FILE *output = dot->output;

    fprintf(output, "  f%" PRIu32 " [label=\"", function);
    write_line(output, name);
    if (*marks_text(words, row.marks))
        fprintf(output, "\\n[%s]", words);
    write_time(dot, "total", total_weight(&row, time_weight(dot)));
    if (function != FUNCTION_OTHER_PATHS) {
        write_time(dot, "self", self_weight(&row, time_weight(dot)));
        fprintf(output, "\\n%" PRIu64 " call%s", row.calls, plural(row.calls));
    }
    fputs("\", tooltip=\"", output);
    write_text(output, whole, LONGEST_TOOLTIP, "\\\\\\\\");
    fprintf(output, "\", fillcolor=\"0.06 %.2f 1\"];\n", 0.8 * heat);
    free(whole);
    free(name);
}

static void write_edge(const struct dot *dot, const struct call_edge *edge)
{
    const struct tally_row *row = &edge->row;
    const double share = MIN(share_of(dot, total_weight(row, dot->weight)), 1);
    char text[TABLE_CELL_SIZE];

    fprintf(dot->output,
            "  f%" PRIu32 " -> f%" PRIu32 " [label=\" %s%s\\n %" PRIu64
            " call%s\", penwidth=%.1f, weight=%d%s];\n",
            row->caller, row->function, marks_bound_text(row->marks),
            table_format_time(text, total_weight(row, time_weight(dot))), row->calls,
            plural(row->calls), 0.7 + 4 * share, 1 + (int)(20 * share),
            edge_is_recursive(edge) ? ", style=dashed" : "");
}

/* Each line is a string of its own, flush left. */
static void write_paragraph(FILE *output, char *text)
{
    for (char *rest; text; text = rest) {
        rest = strlen(text) > CAPTION_WIDTH ? strchr(text + CAPTION_WIDTH, ' ') : NULL;
        if (rest)
            *rest++ = '\0';
        fputs("\n    + \"", output);
        write_line(output, text);
        fputs("\\l\"", output);
    }
}

static void add_omissions(struct caveats *caption, const struct dot *dot,
                          const struct dot_choice *choice)
{
    uint64_t self = 0, heaviest = 0;

    for (size_t i = 0; i < dot->functions->all.count; i++) {
        if (!choice->is_drawn[i]) {
            self += self_weight(&dot->graph.nodes[i], dot->weight);
            heaviest = MAX(heaviest, total_weight(&dot->graph.nodes[i], dot->weight));
        }
    }
    if (choice->functions_left_out)
        caveats_add(caption,
                    "Left out: %zu of %zu functions, with %.1f%% of %s; the heaviest has %.1f%%%s. "
                    "--top=N draws more.",
                    choice->functions_left_out,
                    choice->functions_left_out + choice->functions.count, 100 * share_of(dot, self),
                    dot->weight == WEIGHT_CALLS ? "the calls" : "self time",
                    100 * share_of(dot, heaviest), dot->weight == WEIGHT_CALLS ? "" : " in total");
    if (choice->edges_left_out)
        caveats_add(caption,
                    "Left out: %zu light arrow%s between these functions. --top=N draws up to 2N.",
                    choice->edges_left_out, plural(choice->edges_left_out));
}

static void write_caption(const struct dot *dot, const struct traces *traces,
                          const struct dot_choice *choice)
{
    struct caveats caption =
        caveats_collect(traces, weight_presumes(dot->weight) ? dot->graph.nodes : NULL);
    char text[TABLE_CELL_SIZE];

    add_omissions(&caption, dot, choice);
    if (dot->weight == WEIGHT_CALLS)
        fprintf(dot->output, "  label=\"%" PRIu64 " call%s in all.", dot->whole,
                plural(dot->whole));
    else
        fprintf(dot->output, "  label=\"%s of %s time in all.", table_format_time(text, dot->whole),
                dot->weight == WEIGHT_TIME ? "traced" : weight_name(dot->weight));
    fprintf(dot->output, " Darker boxes have more %s; dashed arrows are recursive.\\l\"",
            dot->weight == WEIGHT_CALLS ? "calls" : "self time");
    for (size_t i = 0; i < caption.lines.count; i++)
        write_paragraph(dot->output, caption.lines.items[i]);
    fputs(";\n", dot->output);
    caveats_free(&caption);
}

void export_dot(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct dot dot = {.output = output, .functions = &traces->functions, .weight = options->weight};

    call_graph_build(&dot.graph, traces);
    for (size_t i = 0; i < dot.functions->all.count; i++)
        dot.whole += self_weight(&dot.graph.nodes[i], dot.weight);

    struct dot_choice choice =
        dot_choose(&dot.graph, dot.weight, options->top ? options->top : USUAL_FUNCTIONS);

    fputs(DOT_SIGNATURE
          "  graph [fontname=Helvetica, fontsize=12, labelloc=t, labeljust=l, ranksep=0.25];\n"
          "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\"];\n"
          "  edge [fontname=Helvetica, fontsize=10, color=gray40, arrowsize=0.7];\n",
          output);
    write_caption(&dot, traces, &choice);
    for (size_t i = 0; i < choice.functions.count; i++)
        write_node(&dot, choice.functions.items[i]);
    for (size_t i = 0; i < choice.edges.count; i++)
        write_edge(&dot, &dot.graph.edges.items[choice.edges.items[i]]);
    fputs("}\n", output);
    dot_choice_free(&choice);
    distinct_names_free(&dot.names);
    shortener_free(&dot.bare_names);
    shortener_free(&dot.short_names);
    call_graph_free(&dot.graph);
}
