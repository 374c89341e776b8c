/* Calls merged by call path, across threads and traces. A path is a sequence of names, so distinct
   functions of one name share a node where they have the same callers. */
#ifndef SLED_TOOLS_CALL_TREE_H
#define SLED_TOOLS_CALL_TREE_H

#include "analysis/path_tree.h"
#include "replay/traces.h"

struct call_node {
    struct path_link link; /* its key stands for its name */
    uint32_t function;     /* of several of one name, one that was dropped, if any was */
    uint32_t depth;        /* from 0 for the root's children */
    uint32_t first_child, next_sibling;
    uint32_t marks; /* see call_marks.h */
    uint32_t tasks; /* how many end its path, with no call between them */
    uint32_t open;  /* how many of its calls have not ended */
    uint64_t calls, total, self;
    struct self_doubt doubt;
    struct off_time off, self_off; /* parts of `total` and of `self` */
};

struct call_tree {
    struct path_tree paths;
    bool is_flattened;
};

static inline struct call_node *call_tree_node(const struct call_tree *tree, size_t index)
{
    return (struct call_node *)tree->paths.nodes + index;
}

/* Replays the traces. Each node's children are in order of total time, the longest first.
   Past `most_tasks` in a row, a task goes beside its parent, whose total then counts it twice. */
void call_tree_build(struct call_tree *tree, struct traces *traces, uint32_t most_tasks);

/* Make this the first member of a consumer's state. */
struct call_tree_reader {
    void (*read)(struct call_tree_reader *reader, const struct call_tree *part);
};

/* The same in bounded memory: a tree with very many paths comes in parts, whose figures add up.
   Returns whether it was flattened. */
bool call_tree_stream(struct call_tree_reader *reader, struct traces *traces, uint32_t most_tasks);
void call_tree_free(struct call_tree *tree);

/* Walks depth first: start from the root, and stop on coming back to it. */
uint32_t call_tree_next(const struct call_tree *tree, uint32_t node);

#endif
