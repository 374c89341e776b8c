/* Builds the merged call tree from the stream of calls. */
#include "analysis/call_tree.h"

#include "replay/call_marks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NODES_IN_A_PART 500000

/* What the builder remembers of a function. */
struct known_function {
    uint32_t namesake; /* the first function seen with its name, plus 1 */
    uint32_t latest_node;
};

struct builder {
    struct call_sink sink;
    struct call_tree *tree;
    struct functions *functions;
    struct known_function *known;
    uint32_t most_tasks;
    struct keymap by_name; /* to a function, plus 1 */

    struct call_tree_reader *reader;
    size_t most_nodes;
};

static void hand_over_part(struct builder *builder);

static uint32_t find_namesake(struct builder *builder, uint32_t function)
{
    const char *name = function_name(builder->functions, function);
    uint64_t key = keymap_digest(0, name, strlen(name));

    for (uint32_t found; (found = keymap_get(&builder->by_name, key)); key++)
        if (strcmp(function_name(builder->functions, found - 1), name) == 0)
            return found;
    keymap_put(&builder->by_name, key, function + 1);
    return function + 1;
}

static uint32_t add_node(struct builder *builder, uint32_t parent, uint32_t function)
{
    const bool is_task = builder->functions->all.items[function].kind == FUNCTION_TASK;
    struct call_tree *tree = builder->tree;

    if (is_task && call_tree_node(tree, parent)->tasks == builder->most_tasks) {
        parent = call_tree_node(tree, parent)->link.parent;
        tree->is_flattened = true;
    }

    const uint32_t key = builder->known[function].namesake;
    const uint32_t beside = path_tree_find(&tree->paths, parent, key);

    if (beside)
        return beside;

    const uint32_t node = path_tree_add(&tree->paths, parent, key);
    const struct call_node *above = call_tree_node(tree, parent);
    struct call_node *added = call_tree_node(tree, node);

    added->function = function;
    added->depth = parent ? above->depth + 1 : 0;
    added->tasks = is_task ? above->tasks + 1 : 0;
    return node;
}

static uint32_t find_node(struct builder *builder, uint32_t parent, uint32_t function)
{
    struct known_function *known = &builder->known[function];

    if (!known->namesake)
        known->namesake = find_namesake(builder, function);

    uint32_t node = path_tree_find(&builder->tree->paths, parent, known->namesake);

    if (!node)
        node = add_node(builder, parent, function);
    if (builder->functions->all.items[function].dropped)
        call_tree_node(builder->tree, node)->function = function;
    call_tree_node(builder->tree, node)->marks |= function_marks(builder->functions, function);
    return node;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct builder *builder = (struct builder *)sink;
    uint32_t *latest = &builder->known[call->function].latest_node;
    const uint32_t parent = caller ? caller->tag : 0;

    (void)track;
    if (!*latest || call_tree_node(builder->tree, *latest)->link.parent != parent) {
        if (path_tree_size(&builder->tree->paths) + 1 >= builder->most_nodes)
            hand_over_part(builder);
        *latest = find_node(builder, parent, call->function);
    }
    call_tree_node(builder->tree, *latest)->open++;
    call->tag = *latest;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct call_node *node = call_tree_node(((struct builder *)sink)->tree, call->tag);

    (void)track;
    node->open--;
    node->calls += !call->origin;
    node->total += call->total;
    node->self += call->self;
    node->marks |= call_lasting_marks(call);
    if (call->has_doubt)
        doubt_add(&node->doubt, call->doubt);
    if (call->has_waits) {
        off_time_add(&node->off, call->waits.total);
        off_time_add(&node->self_off, call->waits.self);
    }
}

static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct builder *builder = (struct builder *)sink;
    const uint32_t index = find_node(builder, path->caller, path->function);
    struct call_node *node = call_tree_node(builder->tree, index);

    node->open = 1; /* later paths may refer to it */
    node->calls += path->calls;
    node->total += path->total;
    node->self += path->self;
    node->marks |= path_marks(path);
    doubt_add(&node->doubt, path->doubt);
    off_time_add(&node->off, path->off);
    off_time_add(&node->self_off, path->self_off);
    return index;
}

struct rank {
    uint64_t total;
    uint32_t node;
};

static int shortest_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;

    if (a->total != b->total)
        return a->total < b->total ? -1 : 1;
    return (a->node < b->node) - (a->node > b->node);
}

static void link_children(struct call_tree *tree)
{
    struct call_node *nodes = call_tree_node(tree, 0);
    struct rank *ranks = xalloc_zeroed(tree->paths.count, sizeof *ranks);
    size_t count = 0;

    for (uint32_t i = 1; i < tree->paths.count; i++)
        if (nodes[i].link.parent != PATH_SPARE)
            ranks[count++] = (struct rank){nodes[i].total, i};
    qsort(ranks, count, sizeof *ranks, shortest_first);
    for (size_t i = 0; i < count; i++) {
        struct call_node *node = &nodes[ranks[i].node];

        node->marks |= doubt_marks(node->doubt, node->self);
        node->next_sibling = nodes[node->link.parent].first_child;
        nodes[node->link.parent].first_child = ranks[i].node;
    }
    free(ranks);
}

static bool is_open(const void *node)
{
    return ((const struct call_node *)node)->open;
}

/* Keeps only the nodes of open calls, which their tags refer to. */
static void hand_over_part(struct builder *builder)
{
    struct call_tree *tree = builder->tree;

    link_children(tree);
    builder->reader->read(builder->reader, tree);
    path_tree_prune(&tree->paths, is_open);
    for (size_t i = 0; i < tree->paths.count; i++) {
        struct call_node *node = call_tree_node(tree, i);

        node->first_child = node->marks = 0;
        node->calls = node->total = node->self = 0;
        node->doubt = (struct self_doubt){0};
        node->off = node->self_off = (struct off_time){0};
    }
    for (size_t i = 0; i < builder->functions->all.count; i++)
        builder->known[i].latest_node = 0;
    builder->most_nodes = MAX(builder->most_nodes, 2 * path_tree_size(&tree->paths));
}

static void build(struct call_tree *tree, struct traces *traces, uint32_t most_tasks,
                  struct call_tree_reader *reader)
{
    struct builder builder = {
        .sink = {.enter = enter, .leave = leave, .add_path = add_path},
        .most_tasks = most_tasks,
        .reader = reader,
        .most_nodes = reader ? NODES_IN_A_PART : SIZE_MAX,
        .tree = tree,
        .functions = &traces->functions,
        .known = xalloc_zeroed(traces->functions.all.count, sizeof *builder.known),
    };

    *tree = (struct call_tree){0};
    path_tree_init(&tree->paths, sizeof(struct call_node));
    traces_replay(traces, &builder.sink);
    keymap_free(&builder.by_name);
    free(builder.known);
    link_children(tree);
}

void call_tree_build(struct call_tree *tree, struct traces *traces, uint32_t most_tasks)
{
    build(tree, traces, most_tasks, NULL);
}

bool call_tree_stream(struct call_tree_reader *reader, struct traces *traces, uint32_t most_tasks)
{
    struct call_tree tree;

    build(&tree, traces, most_tasks, reader);
    reader->read(reader, &tree);
    call_tree_free(&tree);
    return tree.is_flattened;
}

void call_tree_free(struct call_tree *tree)
{
    path_tree_free(&tree->paths);
}

uint32_t call_tree_next(const struct call_tree *tree, uint32_t node)
{
    const struct call_node *nodes = call_tree_node(tree, 0);

    if (nodes[node].first_child)
        return nodes[node].first_child;
    while (node && !nodes[node].next_sibling)
        node = nodes[node].link.parent;
    return nodes[node].next_sibling;
}
