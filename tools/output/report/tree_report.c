/* The report of the merged call tree. */
#include "output/report/report.h"

#include "analysis/call_tree.h"
#include "output/report/function_label.h"
#include "output/split.h"
#include "replay/call_marks.h"
#include "util/shorten.h"

#include <stdlib.h>

enum column {
    DEPTH,
    KEY,
    CALLS,
    TOTAL,
    SELF,
    MARKS,
    SPLIT,
    LABEL = SPLIT + SPLIT_PARTS,
    COLUMNS
};

struct listing {
    struct table *table;
    enum table_format format;
    size_t terminal_width;
};

static void write_node(const struct listing *listing, const struct call_node *node,
                       const char *name)
{
    const uint32_t marks = node->marks & (uint32_t)MARKS_OF_MERGED_CALLS;
    char indent[LABEL_INDENT_SIZE];
    char *label =
        label_make(label_indent(indent, node->depth, listing->terminal_width), "", name, "", marks);
    char words[MARKS_TEXT_SIZE];
    union table_cell cells[COLUMNS] = {
        [DEPTH].number = node->depth, [KEY].string = name,
        [CALLS].number = node->calls, [TOTAL].number = node->total,
        [SELF].number = node->self,   [MARKS].string = marks_text(words, marks),
        [LABEL].string = label,
    };

    for (enum split_part part = 0; part < SPLIT_PARTS; part++)
        cells[SPLIT + part].number = split_cell(node->total, node->off, part, listing->format);
    table_row(listing->table, cells);
    free(label);
}

static bool has_unknown(const struct call_tree *tree)
{
    for (uint32_t i = call_tree_next(tree, 0); i; i = call_tree_next(tree, i))
        if (unknown_is_material(call_tree_node(tree, i)->total, call_tree_node(tree, i)->off))
            return true;
    return false;
}

void report_tree(struct traces *traces, enum table_format format, FILE *output)
{
    struct table_column columns[COLUMNS] = {
        [DEPTH] = {"depth", NULL, TABLE_NUMBER},    [KEY] = {"function", NULL, TABLE_STRING},
        [CALLS] = {"calls", "calls", TABLE_NUMBER}, [TOTAL] = {"total_ns", "total", TABLE_TIME},
        [SELF] = {"self_ns", "self", TABLE_TIME},   [MARKS] = {"marks", NULL, TABLE_STRING},
        [LABEL] = {NULL, "function", TABLE_NAME},
    };
    const bool splits = traces_can_split(traces);
    struct call_tree tree;

    call_tree_build(&tree, traces, UINT32_MAX);

    const unsigned parts = split_count(splits, splits && has_unknown(&tree), format);

    for (enum split_part part = 0; part < parts; part++)
        columns[SPLIT + part] =
            (struct table_column){split_key(part), split_heading(part), TABLE_TIME};

    const struct listing listing = {table_start(output, format, columns, COLUMNS), format,
                                    shorten_terminal_width(output)};

    table_spare(listing.table, SPLIT + SPLIT_RUNNING, TABLE_SPARE);
    for (uint32_t i = call_tree_next(&tree, 0); i; i = call_tree_next(&tree, i)) {
        const struct call_node *node = call_tree_node(&tree, i);

        write_node(&listing, node, function_name(&traces->functions, node->function));
    }
    table_finish(listing.table);
    call_tree_free(&tree);
}
