/* The report of the merged call tree. */
#include "output/report/report.h"

#include "analysis/call_tree.h"
#include "output/report/function_label.h"
#include "replay/call_marks.h"
#include "util/shorten.h"

#include <stdlib.h>

static const struct table_column columns[] = {
    {"depth", NULL, TABLE_NUMBER},    {"function", NULL, TABLE_STRING},
    {"calls", "calls", TABLE_NUMBER}, {"total_ns", "total", TABLE_TIME},
    {"self_ns", "self", TABLE_TIME},  {"marks", NULL, TABLE_STRING},
    {NULL, "function", TABLE_NAME},
};

static void write_node(struct table *table, const struct call_node *node, const char *name,
                       size_t terminal_width)
{
    const uint32_t marks = node->marks & (uint32_t)MARKS_OF_MERGED_CALLS;
    char indent[LABEL_INDENT_SIZE];
    char *label =
        label_make(label_indent(indent, node->depth, terminal_width), "", name, "", marks);
    char words[MARKS_TEXT_SIZE];
    const union table_cell cells[] = {
        {.number = node->depth}, {.string = name},       {.number = node->calls},
        {.number = node->total}, {.number = node->self}, {.string = marks_text(words, marks)},
        {.string = label},
    };

    table_row(table, cells);
    free(label);
}

void report_tree(struct traces *traces, enum table_format format, FILE *output)
{
    const size_t terminal_width = shorten_terminal_width(output);
    struct call_tree tree;

    call_tree_build(&tree, traces, UINT32_MAX);

    struct table *table = table_start(output, format, columns, SLED_COUNT(columns));

    for (uint32_t i = call_tree_next(&tree, 0); i; i = call_tree_next(&tree, i)) {
        const struct call_node *node = call_tree_node(&tree, i);

        write_node(table, node, function_name(&traces->functions, node->function), terminal_width);
    }
    table_finish(table);
    call_tree_free(&tree);
}
