/* A tree of call paths, whose figures live in PROFILE chunks of the trace file. One thread uses a
   tree at a time. */
#ifndef SLED_RECORDER_STORES_CALL_TREE_H
#define SLED_RECORDER_STORES_CALL_TREE_H

#include "os/system.h"
#include "common/abi/profile.h"

#define CALL_TREE_BUCKET_BITS 14
#define CALL_TREE_SHORT_OCTAVES 8

struct octave {
    struct octave *next;
    struct sled_profile_octave *record;
};

struct node {
    struct node *next; /* in its bucket */
    const struct node *parent;
    uint32_t function;
    struct sled_profile_node *record;
    struct octave *octaves; /* the last one asked for comes first */
    struct sled_profile_lapses *lapses;
    struct sled_profile_octave *short_octaves[CALL_TREE_SHORT_OCTAVES]; /* those that it has */

    /* For a node that stands for other paths. */
    uint32_t outermost;        /* the depth at which it was last entered other than by recursion */
    bool on_anchor_path;       /* its function is `anchor`'s, or a caller's */
    const struct node *anchor; /* as the tree's, when that was last found out */
};

struct open_call {
    struct node *node;
    uint64_t start;
    uint64_t charged; /* its node's total has its time up to here */
    bool inherited;
    bool repeated; /* as call_tree_repeats says, so it adds nothing to the total */
    bool jumped;
};

struct call_tree {
    struct call_tree *next;
    struct call_tree *next_free;
    struct node top;
    struct node other_paths;
    const struct node *anchor;           /* the innermost open call that has a path of its own */
    struct sled_profile_node top_record; /* takes the time outside any call */
    unsigned char *space;                /* in its latest chunk */
    size_t space_left;
    size_t block_size;
    unsigned char *private_space;
    size_t private_space_left;
    size_t private_block_size;

    struct open_call *calls; /* calls[0] is the top */
    uint32_t depth;
    uint32_t capacity;
    uint64_t time;        /* up to which the figures go */
    uint64_t idle_ticks;  /* from the last event to the end of its batch */
    uint64_t lapse_time;  /* of the last LAPSE */
    uint64_t lapse_ticks; /* how long before that its chain was last seen */

    struct node *buckets[1 << CALL_TREE_BUCKET_BITS];
};

static inline struct node **call_tree_bucket(struct call_tree *tree, const struct node *parent,
                                             uint32_t function)
{
    return &tree->buckets[((uint32_t)(uintptr_t)parent + function) * 0x9e3779b1U >>
                          (32 - CALL_TREE_BUCKET_BITS)];
}

/* NULL unless that path has a node of its own. */
static inline struct node *call_tree_known_callee(struct call_tree *tree, const struct node *parent,
                                                  uint32_t function)
{
    struct node *node = *call_tree_bucket(tree, parent, function);

    while (node && UNLIKELY(node->parent != parent || node->function != function))
        node = node->next;
    return node;
}

static inline void call_tree_widen_range(struct sled_profile_node *record, uint64_t ticks)
{
    if (UNLIKELY(ticks < record->min))
        record->min = ticks;
    if (UNLIKELY(ticks > record->max))
        record->max = ticks;
}

/* Lets go of every tree; then allows `limit` bytes for new paths. */
void call_trees_reset(uint64_t limit);

/* These return NULL once the trace has ended. */
struct call_tree *call_tree_take(void);
struct node *call_tree_callee(struct call_tree *tree, const struct node *parent, uint32_t function);
struct sled_profile_octave *call_tree_octave(struct call_tree *tree, struct node *node,
                                             unsigned octave);
struct sled_profile_lapses *call_tree_lapses(struct call_tree *tree, struct node *node);
struct open_call *call_tree_deepen(struct call_tree *tree);

/* Whether `node` stands for other paths, and its function is already open. A reader finds recursion
   by the path, and cannot for these. */
bool call_tree_repeats(struct call_tree *tree, const struct open_call *caller, struct node *node);

/* For the next thread, which adds to its figures. */
void call_tree_give_back(struct call_tree *tree);

#endif
