/* Merges calls by path. A path that is dropped leaves its time in its caller's total. */
#include "analysis/flame.h"

#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

#define PATHS_IN_MEMORY 250000

void flame_init(struct flame *flame)
{
    *flame = (struct flame){.limit = PATHS_IN_MEMORY};
    path_tree_init(&flame->paths, sizeof(struct flame_node));
}

void flame_free(struct flame *flame)
{
    path_tree_free(&flame->paths);
}

/* Of equals, a callee comes before its caller. */
static int lightest_first(const void *left, const void *right, void *all)
{
    const struct flame_node *nodes = all;
    const struct flame_node *a = &nodes[*(const uint32_t *)left];
    const struct flame_node *b = &nodes[*(const uint32_t *)right];

    return a->total != b->total ? (a->total > b->total) - (a->total < b->total)
                                : b->level - a->level;
}

static void drop(struct flame *flame, uint32_t index)
{
    struct flame_node *node = flame_node(flame, index);
    struct flame_node *parent = flame_node(flame, node->link.parent);

    parent->children--;
    parent->has_folded = true;
    if (!node->link.parent) {
        parent->total += node->total;
        off_time_add(&parent->off, node->off);
    }
    path_tree_remove(&flame->paths, index);
}

/* Returns whether it dropped any. */
static bool drop_lightest(struct flame *flame, size_t most)
{
    const struct flame_node *nodes = flame_node(flame, 0);
    const size_t count = path_tree_size(&flame->paths);
    uint32_t *order = xalloc_zeroed(count, sizeof *order);

    for (uint32_t i = 0, used = 0; i < flame->paths.count; i++)
        if (nodes[i].level)
            order[used++] = i;
    qsort_r(order, count, sizeof *order, lightest_first, flame_node(flame, 0));
    for (size_t i = 0; i < count && path_tree_size(&flame->paths) > most; i++)
        if (!nodes[order[i]].children && !nodes[order[i]].open_calls)
            drop(flame, order[i]);
    free(order);
    return path_tree_size(&flame->paths) < count;
}

static uint32_t add_node(struct flame *flame, uint32_t parent, uint32_t row)
{
    if (path_tree_size(&flame->paths) >= flame->limit) {
        flame->has_forgot |= drop_lightest(flame, PATHS_IN_MEMORY / 2);
        flame->limit = MAX(PATHS_IN_MEMORY, 2 * path_tree_size(&flame->paths));
    }

    const uint32_t index = path_tree_add(&flame->paths, parent, row);
    struct flame_node *above = flame_node(flame, parent);

    above->children++;
    flame_node(flame, index)->level = (uint16_t)(above->level + 1);
    return index;
}

uint32_t flame_enter(struct flame *flame, uint32_t parent, uint32_t row)
{
    if (parent == FLAME_TOO_DEEP)
        return parent;
    if (flame_node(flame, parent)->level == FLAME_LEVELS) {
        flame->is_cut = flame_node(flame, parent)->has_folded = true;
        return FLAME_TOO_DEEP;
    }

    uint32_t node = path_tree_find(&flame->paths, parent, row);

    if (!node)
        node = add_node(flame, parent, row);
    flame_node(flame, node)->open_calls++;
    return node;
}

void flame_leave(struct flame *flame, uint32_t node)
{
    if (node != FLAME_TOO_DEEP)
        flame_node(flame, node)->open_calls--;
}

void flame_add(struct flame *flame, uint32_t node, const struct flame_node *figures)
{
    if (node == FLAME_TOO_DEEP)
        return;

    struct flame_node *sum = flame_node(flame, node);

    sum->calls += figures->calls;
    sum->total += figures->total;
    sum->self += figures->self;
    doubt_add(&sum->doubt, figures->doubt);
    off_time_add(&sum->off, figures->off);
    off_time_add(&sum->self_off, figures->self_off);
    sum->marks |= figures->marks;
}

void flame_trim(struct flame *flame, size_t most)
{
    for (size_t i = 0; i < flame->paths.count; i++)
        flame_node(flame, i)->open_calls = 0;
    while (path_tree_size(&flame->paths) > most)
        flame->is_trimmed |= drop_lightest(flame, most);
}

/* A path's self time on its way up through its callers. */
struct climber {
    uint32_t origin, next; /* nodes of the flame */
    uint32_t place;        /* the node of the inverted one that it has reached */
};

static uint32_t add_self_time(struct flame *inverted, uint32_t parent, uint32_t row,
                              const struct flame_node *from)
{
    const uint32_t node = flame_enter(inverted, parent, row);
    const uint32_t marks = parent ? 0 : from->marks | doubt_marks(from->doubt, from->self);

    flame_add(
        inverted, node,
        &(struct flame_node){
            .calls = from->calls, .total = from->self, .off = from->self_off, .marks = marks});
    return node;
}

static void climb(struct flame *inverted, const struct flame *flame, const struct flame_node *rows,
                  struct climber *climber)
{
    const struct flame_node *origin = flame_node(flame, climber->origin);
    const struct path_link link = flame_node(flame, climber->next)->link;

    if (!climber->place && rows[link.key].self)
        climber->place = path_tree_find(&inverted->paths, 0, link.key);
    else
        climber->place = add_self_time(inverted, climber->place, link.key, origin);
    climber->next = link.parent;
    if (!link.parent)
        flame_add(inverted, climber->place,
                  &(struct flame_node){.self = origin->self, .self_off = origin->self_off});
}

/* It goes level by level. No path outweighs its start, so what is trimmed at one level cannot lead
   to one of the heaviest, and need not be followed. */
void flame_invert(struct flame *inverted, const struct flame *flame, const struct flame_node *rows,
                  size_t row_count, size_t most)
{
    struct climber *climbers = xalloc_zeroed(flame->paths.count, sizeof *climbers);
    size_t count = 0;

    flame_init(inverted);
    inverted->limit = SIZE_MAX;
    for (uint32_t row = 0; row < row_count; row++) {
        if (!rows[row].self)
            continue;

        const uint32_t node = add_self_time(inverted, 0, row, &rows[row]);

        flame_node(inverted, node)->has_folded = flame->is_cut || flame->has_forgot;
    }
    for (uint32_t i = 0; i < flame->paths.count; i++) {
        const struct flame_node *node = flame_node(flame, i);

        if (node->level && (node->self || (node->calls && rows[node->link.key].self)))
            climbers[count++] = (struct climber){i, i, 0};
    }
    while (count) {
        const size_t before = count;

        for (size_t i = 0; i < before; i++)
            climb(inverted, flame, rows, &climbers[i]);
        flame_trim(inverted, most);
        count = 0;
        for (size_t i = 0; i < before; i++)
            if (climbers[i].next && flame_node(inverted, climbers[i].place)->level)
                climbers[count++] = climbers[i];
    }
    free(climbers);
}
