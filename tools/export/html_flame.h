/* The call paths of a flame graph. Unlike a call_tree, it forgets the lightest to bound its size.
 */
#ifndef SLED_TOOLS_HTML_FLAME_H
#define SLED_TOOLS_HTML_FLAME_H

#include "lib/keymap.h"
#include "lib/memory.h"
#include "replay/calls.h"

#include <stdbool.h>

#define HTML_FLAME_LEVELS 200

/* Stands for any node below the last level. */
#define HTML_FLAME_TOO_DEEP UINT32_MAX

/* Nodes refer to each other by index, and 0 is the root. */
struct html_node {
    uint64_t calls, total, self;
    struct self_doubt doubt;
    uint32_t row, parent, marks;
    uint32_t children, open_calls;
    uint16_t level;  /* from 1; 0 for the root and for a node that is not in use */
    bool has_folded; /* some of its callees have no node */
};

struct html_flame {
    ARRAY(struct html_node) nodes;
    ARRAY(uint32_t) unused;
    struct keymap children; /* from a node and a row to a node */
    size_t limit;
    bool is_cut;     /* a path was too deep */
    bool has_forgot; /* a path was dropped while calls still came, and so may be undercounted */
    bool is_trimmed;
};

void html_flame_init(struct html_flame *flame);
void html_flame_free(struct html_flame *flame);

/* Returns the node, which stays until html_flame_leave. */
uint32_t html_flame_enter(struct html_flame *flame, uint32_t parent, uint32_t row);
void html_flame_leave(struct html_flame *flame, uint32_t node);

/* Adds the calls, times and marks of `figures`. */
void html_flame_add(struct html_flame *flame, uint32_t node, const struct html_node *figures);

/* Keeps the `most` heaviest paths. No call may follow. */
void html_flame_trim(struct html_flame *flame, size_t most);

#endif
