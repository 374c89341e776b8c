/* Calls merged by stack, in bounded memory, and with stacks of bounded depth. Unlike a call_tree,
   it keeps functions of one name apart. */
#ifndef SLED_TOOLS_PPROF_STACKS_H
#define SLED_TOOLS_PPROF_STACKS_H

#include "analysis/path_tree.h"
#include "analysis/tally.h"

/* Past this depth, a run of recursive calls is one frame and the last of them. Each function that
   is open is still on the stack, so self and total times stay exact. */
#define STACKS_WHOLE_DEPTH 128

/* Past this one, so is a run of any calls. */
#define STACKS_MOST_DEPTH 1024

/* The key of that frame. */
#define STACKS_DEEP_CALLS UINT32_MAX

struct stack_node {
    struct path_link link; /* its key is a function */
    uint32_t depth;        /* from 1 */
    uint32_t open;         /* how many calls need it to stay */
    uint64_t calls, self;
    struct off_time self_off;
};

/* Make this the first member of a consumer's state. */
struct stacks {
    struct call_sink sink;
    /* A stack may come several times, with figures that add up. */
    void (*take)(struct stacks *stacks, const struct stack_node *innermost);

    struct path_tree paths;
    size_t most_paths;
    struct tally_row *rows; /* by function, and settled */
    bool is_folded, is_cut; /* a stack was deeper than the first limit, or the second */
};

/* The one with a depth of 0 is no call. */
static inline struct stack_node *stacks_node(const struct stacks *stacks, size_t index)
{
    return (struct stack_node *)stacks->paths.nodes + index;
}

/* Replays the traces. Only `take` need be set. */
void stacks_build(struct stacks *stacks, struct traces *traces);
void stacks_free(struct stacks *stacks, const struct functions *functions);

#endif
