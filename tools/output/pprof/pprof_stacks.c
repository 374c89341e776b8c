/* Hands over and forgets the stacks whenever there are too many. */
#include "output/pprof/pprof_stacks.h"

#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

#define PATHS_IN_MEMORY 500000

static bool is_open(const void *node)
{
    return ((const struct stack_node *)node)->open;
}

static void hand_over(struct stacks *stacks)
{
    for (size_t i = 1; i < stacks->paths.count; i++) {
        struct stack_node *node = stacks_node(stacks, i);

        if (node->calls || node->self)
            stacks->take(stacks, node);
        *node = (struct stack_node){node->link, .depth = node->depth, .open = node->open};
    }
}

static uint32_t find_child(struct stacks *stacks, uint32_t parent, uint32_t key)
{
    uint32_t node = path_tree_find(&stacks->paths, parent, key);

    if (!node) {
        node = path_tree_add(&stacks->paths, parent, key);
        stacks_node(stacks, node)->depth = stacks_node(stacks, parent)->depth + 1;
    }
    return node;
}

static uint32_t find_parent(struct stacks *stacks, uint32_t caller, bool is_recursive)
{
    const struct stack_node *node = stacks_node(stacks, caller);

    if (node->depth < (is_recursive ? STACKS_WHOLE_DEPTH : STACKS_MOST_DEPTH))
        return caller;
    stacks->is_folded = true;
    stacks->is_cut |= !is_recursive;
    if (stacks_node(stacks, node->link.parent)->link.key == STACKS_DEEP_CALLS)
        return node->link.parent;
    return find_child(stacks, caller, STACKS_DEEP_CALLS);
}

/* Its parent is held too, as that may be a frame which no call has. */
static void hold(struct stacks *stacks, uint32_t index, int step)
{
    struct stack_node *node = stacks_node(stacks, index);

    node->open += (uint32_t)step;
    stacks_node(stacks, node->link.parent)->open += (uint32_t)step;
}

static uint32_t open_node(struct stacks *stacks, uint32_t caller, uint32_t function,
                          bool is_recursive)
{
    if (path_tree_size(&stacks->paths) >= stacks->most_paths) {
        hand_over(stacks);
        path_tree_prune(&stacks->paths, is_open);
        stacks->most_paths = MAX(PATHS_IN_MEMORY, 2 * path_tree_size(&stacks->paths));
    }

    const uint32_t node = find_child(stacks, find_parent(stacks, caller, is_recursive), function);

    hold(stacks, node, 1);
    return node;
}

static void add(struct stack_node *node, uint64_t calls, uint64_t self, struct off_time self_off)
{
    node->calls += calls;
    node->self += self;
    off_time_add(&node->self_off, self_off);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    (void)track;
    call->tag =
        open_node((struct stacks *)sink, caller ? caller->tag : 0, call->function, call->recursive);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct stacks *stacks = (struct stacks *)sink;

    (void)track;
    add(stacks_node(stacks, call->tag), call_is_counted(call), call->self, call_self_off(call));
    hold(stacks, call->tag, -1);
    tally_add_call(&stacks->rows[call->function], call, call->recursive);
}

/* Its node stays held, since later paths may refer to it. */
static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct stacks *stacks = (struct stacks *)sink;
    const uint32_t node = open_node(stacks, path->caller, path->function, path->recursive);

    add(stacks_node(stacks, node), path->calls, path->self, path->self_off);
    tally_add_path(&stacks->rows[path->function], path, path->recursive);
    return node;
}

void stacks_build(struct stacks *stacks, struct traces *traces)
{
    const struct functions *functions = &traces->functions;

    stacks->sink = (struct call_sink){.enter = enter, .leave = leave, .add_path = add_path};
    stacks->most_paths = PATHS_IN_MEMORY;
    stacks->rows = xalloc_zeroed(functions->all.count, sizeof *stacks->rows);
    path_tree_init(&stacks->paths, sizeof(struct stack_node));
    traces_replay(traces, &stacks->sink);
    hand_over(stacks);
    for (uint32_t i = 0; i < functions->all.count; i++) {
        tally_settle_row(&stacks->rows[i]);
        stacks->rows[i].marks |= function_marks(functions, i);
    }
}

void stacks_free(struct stacks *stacks, const struct functions *functions)
{
    for (size_t i = 0; i < functions->all.count; i++)
        histogram_free(&stacks->rows[i].durations);
    free(stacks->rows);
    path_tree_free(&stacks->paths);
}
