/* Merges calls by path. A path that is dropped leaves its time in its caller's total. */
#include "analysis/flame.h"

#include <stdlib.h>
#include <sys/param.h>

#define PATHS_IN_MEMORY 250000

void flame_init(struct flame *flame)
{
    *flame = (struct flame){.limit = PATHS_IN_MEMORY};
    *ARRAY_PUSH(&flame->nodes) = (struct html_node){0};
}

void flame_free(struct flame *flame)
{
    free(flame->nodes.items);
    free(flame->unused.items);
    keymap_free(&flame->children);
}

/* Of equals, a callee comes before its caller. */
static int lightest_first(const void *left, const void *right, void *all)
{
    const struct html_node *nodes = all;
    const struct html_node *a = &nodes[*(const uint32_t *)left];
    const struct html_node *b = &nodes[*(const uint32_t *)right];

    return a->total != b->total ? (a->total > b->total) - (a->total < b->total)
                                : b->level - a->level;
}

static void drop(struct flame *flame, uint32_t index)
{
    struct html_node *node = &flame->nodes.items[index];
    struct html_node *parent = &flame->nodes.items[node->parent];

    parent->children--;
    parent->has_folded = true;
    if (!node->parent)
        parent->total += node->total;
    keymap_remove(&flame->children, keymap_pair(node->parent, node->row));
    *node = (struct html_node){0};
    *ARRAY_PUSH(&flame->unused) = index;
}

/* Returns whether it dropped any. */
static bool drop_lightest(struct flame *flame, size_t most)
{
    const struct html_node *nodes = flame->nodes.items;
    const size_t count = flame->children.count;
    uint32_t *order = xalloc_zeroed(count, sizeof *order);

    for (uint32_t i = 0, used = 0; i < flame->nodes.count; i++)
        if (nodes[i].level)
            order[used++] = i;
    qsort_r(order, count, sizeof *order, lightest_first, flame->nodes.items);
    for (size_t i = 0; i < count && flame->children.count > most; i++)
        if (!nodes[order[i]].children && !nodes[order[i]].open_calls)
            drop(flame, order[i]);
    free(order);
    return flame->children.count < count;
}

static uint32_t add_node(struct flame *flame, uint32_t parent, uint32_t row)
{
    if (flame->children.count >= flame->limit) {
        flame->has_forgot |= drop_lightest(flame, PATHS_IN_MEMORY / 2);
        flame->limit = MAX(PATHS_IN_MEMORY, 2 * flame->children.count);
    }
    if (!flame->unused.count) {
        *ARRAY_PUSH(&flame->unused) = (uint32_t)flame->nodes.count;
        *ARRAY_PUSH(&flame->nodes) = (struct html_node){0};
    }

    const uint32_t index = flame->unused.items[--flame->unused.count];
    struct html_node *nodes = flame->nodes.items;

    nodes[parent].children++;
    nodes[index] = (struct html_node){
        .row = row, .parent = parent, .level = (uint16_t)(nodes[parent].level + 1)};
    keymap_put(&flame->children, keymap_pair(parent, row), index);
    return index;
}

uint32_t flame_enter(struct flame *flame, uint32_t parent, uint32_t row)
{
    if (parent == FLAME_TOO_DEEP)
        return parent;
    if (flame->nodes.items[parent].level == FLAME_LEVELS) {
        flame->is_cut = flame->nodes.items[parent].has_folded = true;
        return FLAME_TOO_DEEP;
    }

    uint32_t node = keymap_get(&flame->children, keymap_pair(parent, row));

    if (!node)
        node = add_node(flame, parent, row);
    flame->nodes.items[node].open_calls++;
    return node;
}

void flame_leave(struct flame *flame, uint32_t node)
{
    if (node != FLAME_TOO_DEEP)
        flame->nodes.items[node].open_calls--;
}

void flame_add(struct flame *flame, uint32_t node, const struct html_node *figures)
{
    if (node == FLAME_TOO_DEEP)
        return;

    struct html_node *sum = &flame->nodes.items[node];

    sum->calls += figures->calls;
    sum->total += figures->total;
    sum->self += figures->self;
    doubt_add(&sum->doubt, figures->doubt);
    sum->marks |= figures->marks;
}

void flame_trim(struct flame *flame, size_t most)
{
    for (size_t i = 0; i < flame->nodes.count; i++)
        flame->nodes.items[i].open_calls = 0;
    while (flame->children.count > most)
        flame->is_trimmed |= drop_lightest(flame, most);
}
