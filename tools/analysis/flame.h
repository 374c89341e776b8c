/* The call paths of a flame graph. Unlike a call_tree, it forgets the lightest to bound its size.
 */
#ifndef SLED_TOOLS_FLAME_H
#define SLED_TOOLS_FLAME_H

#include "analysis/path_tree.h"
#include "replay/calls.h"

#include <stdbool.h>

#define FLAME_LEVELS 200

/* Stands for any node below the last level. */
#define FLAME_TOO_DEEP UINT32_MAX

struct flame_node {
    struct path_link link; /* its key is a row */
    uint64_t calls, total, self;
    struct self_doubt doubt;
    struct off_time off, self_off; /* parts of `total` and of `self` */
    uint32_t marks;
    uint32_t children, open_calls;
    uint16_t level;  /* from 1; 0 for the root and for a node that is not in use */
    bool has_folded; /* some of its callees have no node */
};

struct flame {
    struct path_tree paths;
    size_t limit;
    bool is_cut;     /* a path was too deep */
    bool has_forgot; /* a path was dropped while calls still came, and so may be undercounted */
    bool is_trimmed;
};

static inline struct flame_node *flame_node(const struct flame *flame, size_t index)
{
    return (struct flame_node *)flame->paths.nodes + index;
}

void flame_init(struct flame *flame);
void flame_free(struct flame *flame);

/* Returns the node, which stays until flame_leave. */
uint32_t flame_enter(struct flame *flame, uint32_t parent, uint32_t row);
void flame_leave(struct flame *flame, uint32_t node);

/* Adds the calls, times and marks of `figures`. */
void flame_add(struct flame *flame, uint32_t node, const struct flame_node *figures);

/* Fills a new flame with the `most` heaviest paths of `flame` read from callee to caller. A total
   is then the self time of the path's first function, and a self time is the part of that which has
   no further caller. Call it before flame_trim.

   `rows` has each row's calls, self time, doubt and marks over all paths, which is more than
   `flame` has if it was cut or forgot. A row with no self time there is summed from `flame`. */
void flame_invert(struct flame *inverted, const struct flame *flame, const struct flame_node *rows,
                  size_t row_count, size_t most);

/* Keeps the `most` heaviest paths. No call may follow. */
void flame_trim(struct flame *flame, size_t most);

#endif
