/* Keeps the nodes in one array, and finds children through one hash table. */
#include "analysis/path_tree.h"

#include "util/cli.h"

#include <stdlib.h>
#include <string.h>

static struct path_link *link_of(const struct path_tree *tree, uint32_t node)
{
    return (void *)((char *)tree->nodes + node * tree->node_size);
}

static void reset_node(struct path_tree *tree, uint32_t node, uint32_t parent, uint32_t key)
{
    memset(link_of(tree, node), 0, tree->node_size);
    *link_of(tree, node) = (struct path_link){parent, key};
}

static uint32_t append_node(struct path_tree *tree)
{
    if (tree->count == UINT32_MAX)
        cli_fail("more than %u call paths; trace fewer functions", UINT32_MAX);
    tree->nodes = xalloc_grow(tree->nodes, &tree->capacity, tree->count + 1, tree->node_size);
    return (uint32_t)tree->count++;
}

void path_tree_init(struct path_tree *tree, size_t node_size)
{
    *tree = (struct path_tree){.node_size = node_size};
    reset_node(tree, append_node(tree), 0, 0);
}

void path_tree_free(struct path_tree *tree)
{
    free(tree->nodes);
    free(tree->spares.items);
    keymap_free(&tree->children);
}

uint32_t path_tree_add(struct path_tree *tree, uint32_t parent, uint32_t key)
{
    const uint32_t node =
        tree->spares.count ? tree->spares.items[--tree->spares.count] : append_node(tree);

    reset_node(tree, node, parent, key);
    keymap_put(&tree->children, keymap_pair(parent, key), node);
    return node;
}

static void make_spare(struct path_tree *tree, uint32_t node)
{
    reset_node(tree, node, PATH_SPARE, 0);
    *ARRAY_PUSH(&tree->spares) = node;
}

void path_tree_remove(struct path_tree *tree, uint32_t node)
{
    const struct path_link *link = link_of(tree, node);

    keymap_remove(&tree->children, keymap_pair(link->parent, link->key));
    make_spare(tree, node);
}

/* Few are kept, so the table is made afresh. */
void path_tree_prune(struct path_tree *tree, bool (*is_kept)(const void *node))
{
    keymap_free(&tree->children);
    tree->spares.count = 0;
    for (uint32_t node = (uint32_t)tree->count - 1; node; node--) {
        const struct path_link *link = link_of(tree, node);

        if (link->parent != PATH_SPARE && is_kept(link))
            keymap_put(&tree->children, keymap_pair(link->parent, link->key), node);
        else
            make_spare(tree, node);
    }
}
