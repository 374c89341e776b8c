/* A tree of call paths, whose nodes hold whatever its user needs. A path is a sequence of keys,
   such as functions. Nodes refer to each other by index, which lasts until the node is removed;
   their addresses last only until the next is added. 0 is the root, which is no call, and means
   "none". */
#ifndef SLED_TOOLS_PATH_TREE_H
#define SLED_TOOLS_PATH_TREE_H

#include "util/keymap.h"
#include "util/xalloc.h"

#include <stdbool.h>

/* The first member of every node. */
struct path_link {
    uint32_t parent;
    uint32_t key;
};

/* The parent of a node that waits to be used again. */
#define PATH_SPARE UINT32_MAX

struct path_tree {
    void *nodes;
    size_t node_size;
    size_t count, capacity; /* the root and spare nodes count */
    struct keymap children; /* from a node and a key to a node */
    ARRAY(uint32_t) spares;
};

void path_tree_init(struct path_tree *tree, size_t node_size);
void path_tree_free(struct path_tree *tree);

/* Returns 0 if there is none. */
static inline uint32_t path_tree_find(const struct path_tree *tree, uint32_t parent, uint32_t key)
{
    return keymap_get(&tree->children, keymap_pair(parent, key));
}

/* Adds a zeroed node, for a key that the parent does not have yet. */
uint32_t path_tree_add(struct path_tree *tree, uint32_t parent, uint32_t key);

/* Finds it, or else adds it. */
static inline uint32_t path_tree_reach(struct path_tree *tree, uint32_t parent, uint32_t key)
{
    const uint32_t node = path_tree_find(tree, parent, key);

    return node ? node : path_tree_add(tree, parent, key);
}

/* The node must have no children by the time that another is added. */
void path_tree_remove(struct path_tree *tree, uint32_t node);

/* Removes each node for which `is_kept` is false. Spare nodes are then used lowest first. */
void path_tree_prune(struct path_tree *tree, bool (*is_kept)(const void *node));

/* How many paths it has. */
static inline size_t path_tree_size(const struct path_tree *tree)
{
    return tree->children.count;
}

#endif
