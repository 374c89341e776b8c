/* Finds and makes the nodes of call trees. */
#include "recorder/stores/call_tree.h"

#include "os/array.h"
#include "os/memory.h"
#include "os/lock.h"
#include "recorder/log/log.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"

#include <string.h>

enum {
    LARGEST_BLOCK = 64 << 10,
    FIRST_DEPTH = 64,
};

/* A mapping, of the file or of private memory. */
struct block {
    struct block *next;
    void *memory;
    size_t size;
};

/* Under LOCK_STORE. */
static struct {
    struct call_tree *all;
    struct call_tree *free;
    struct block *blocks;
    uint64_t bytes; /* that are in use, so that many threads with few paths count for little */
    uint64_t limit;
    uint32_t nodes;
} trees;

void call_trees_reset(uint64_t limit)
{
    for (struct block *next; trees.blocks; trees.blocks = next) {
        next = trees.blocks->next;
        memory_unmap(trees.blocks->memory, trees.blocks->size);
        memory_free(trees.blocks, sizeof *trees.blocks);
    }
    for (struct call_tree *next; trees.all; trees.all = next) {
        next = trees.all->next;
        memory_free(trees.all->calls, trees.all->capacity * sizeof *trees.all->calls);
        memory_free(trees.all, sizeof *trees.all);
    }
    memset(&trees, 0, sizeof trees);
    trees.limit = limit;
}

static void *or_fail(void *memory)
{
    if (!memory)
        writer_out_of_memory();
    return memory;
}

/* Most threads have few paths, so a tree's blocks begin at a page. `size` is the last one's. */
static size_t next_block_size(size_t size)
{
    return !size ? page_size : size < LARGEST_BLOCK ? 2 * size : size;
}

static unsigned char *add_block(size_t size, bool in_file)
{
    struct block *block = or_fail(memory_allocate(sizeof *block));
    uint64_t offset = 0;

    if (!block)
        return NULL;
    block->size = size;
    block->memory = in_file ? pool_add_region(size, &offset) : or_fail(memory_map(size));
    if (!block->memory) {
        memory_free(block, sizeof *block);
        return NULL;
    }
    lock(LOCK_STORE);
    block->next = trees.blocks;
    __atomic_store_n(&trees.blocks, block, __ATOMIC_RELEASE);
    unlock(LOCK_STORE);
    return block->memory;
}

static void *new_record(struct call_tree *tree, size_t size)
{
    if (tree->space_left < size) {
        tree->block_size = next_block_size(tree->block_size);
        if (!(tree->space = add_block(tree->block_size, true)))
            return NULL;
        chunk_begin((struct sled_chunk *)tree->space, SLED_CHUNK_PROFILE,
                    (uint32_t)tree->block_size);
        tree->space += sizeof(struct sled_chunk);
        tree->space_left = tree->block_size - sizeof(struct sled_chunk);
    }
    __atomic_add_fetch(&trees.bytes, size, __ATOMIC_RELAXED);
    tree->space_left -= size;
    tree->space += size;
    return tree->space - size;
}

static void *new_private(struct call_tree *tree, size_t size)
{
    if (tree->private_space_left < size) {
        tree->private_block_size = next_block_size(tree->private_block_size);
        if (!(tree->private_space = add_block(tree->private_block_size, false)))
            return NULL;
        tree->private_space_left = tree->private_block_size;
    }
    __atomic_add_fetch(&trees.bytes, size, __ATOMIC_RELAXED);
    tree->private_space_left -= size;
    return tree->private_space + tree->private_space_left;
}

struct open_call *call_tree_deepen(struct call_tree *tree)
{
    struct open_call *calls =
        or_fail(array_grow(tree->calls, &tree->capacity, sizeof *calls, FIRST_DEPTH));

    if (calls)
        tree->calls = calls;
    return calls;
}

struct call_tree *call_tree_take(void)
{
    lock(LOCK_STORE);

    struct call_tree *tree = trees.free;

    if (tree)
        trees.free = tree->next_free;
    else if ((tree = memory_allocate(sizeof *tree))) {
        tree->next = trees.all;
        __atomic_store_n(&trees.all, tree, __ATOMIC_RELEASE);
    }
    unlock(LOCK_STORE);
    if (!or_fail(tree) || (!tree->calls && !call_tree_deepen(tree)))
        return NULL;
    tree->top.record = &tree->top_record;
    tree->calls[0].node = &tree->top;
    tree->depth = 0;
    tree->time = 0;
    return tree;
}

void call_tree_give_back(struct call_tree *tree)
{
    lock(LOCK_STORE);
    tree->next_free = trees.free;
    trees.free = tree;
    unlock(LOCK_STORE);
}

static struct node *add_node(struct call_tree *tree, struct node **bucket,
                             const struct node *parent, uint32_t function)
{
    struct node *node = new_private(tree, sizeof *node);
    struct sled_profile_node *record = node ? new_record(tree, sizeof *record) : NULL;

    if (!record)
        return NULL;
    record->number = __atomic_add_fetch(&trees.nodes, 1, __ATOMIC_RELAXED);
    record->parent =
        parent == &tree->other_paths ? SLED_PROFILE_OTHER_PATHS : parent->record->number;
    record->function = function;
    record->min = UINT64_MAX;
    __atomic_store_n(&record->kind, SLED_PROFILE_NODE, __ATOMIC_RELEASE);
    *node =
        (struct node){.next = *bucket, .parent = parent, .function = function, .record = record};
    return *bucket = node;
}

struct node *call_tree_callee(struct call_tree *tree, const struct node *parent, uint32_t function)
{
    const struct node *owner = parent;
    struct node *node = call_tree_known_callee(tree, owner, function);

    if (!node && __atomic_load_n(&trees.bytes, __ATOMIC_RELAXED) >= trees.limit) {
        owner = &tree->other_paths;
        node = call_tree_known_callee(tree, owner, function);
    }
    if (!node)
        node = add_node(tree, call_tree_bucket(tree, owner, function), owner, function);
    return node;
}

bool call_tree_repeats(struct call_tree *tree, const struct open_call *caller, struct node *node)
{
    const uint32_t depth = (uint32_t)(caller - tree->calls);

    if (node->parent != &tree->other_paths)
        return false;
    if (caller->node->parent != &tree->other_paths)
        tree->anchor = caller->node;
    if (node->anchor != tree->anchor) {
        const struct node *at = node->anchor = tree->anchor;

        while (at && at->function != node->function)
            at = at->parent;
        node->on_anchor_path = at != NULL;
    }
    if (node->on_anchor_path ||
        (node->outermost <= depth && tree->calls[node->outermost].node == node))
        return true;
    node->outermost = depth + 1;
    return false;
}

struct sled_profile_octave *call_tree_octave(struct call_tree *tree, struct node *node,
                                             unsigned octave)
{
    struct octave **link = &node->octaves;

    while (*link && (*link)->record->octave != octave)
        link = &(*link)->next;

    struct octave *found = *link;

    if (found) {
        *link = found->next;
    } else {
        found = new_private(tree, sizeof *found);
        if (!found || !(found->record = new_record(tree, sizeof *found->record)))
            return NULL;
        found->record->node = node->record->number;
        found->record->octave = octave;
        __atomic_store_n(&found->record->kind, SLED_PROFILE_OCTAVE, __ATOMIC_RELEASE);
    }
    found->next = node->octaves;
    node->octaves = found;
    if (octave < CALL_TREE_SHORT_OCTAVES)
        node->short_octaves[octave] = found->record;
    return found->record;
}

struct sled_profile_lapses *call_tree_lapses(struct call_tree *tree, struct node *node)
{
    if (!node->lapses && (node->lapses = new_record(tree, sizeof *node->lapses))) {
        node->lapses->node = node->record->number;
        __atomic_store_n(&node->lapses->kind, SLED_PROFILE_LAPSES, __ATOMIC_RELEASE);
    }
    return node->lapses;
}
