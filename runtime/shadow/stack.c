/* Storage for frames. */
#include "shadow/stack.h"

#include "os/memory.h"

#include <string.h>

enum {
    SMALLEST_BLOCK = 512,
    /* The fast path holds a frame's offset in 32 bits. */
    DEEPEST = (1U << 31) / sizeof(struct frame) - 2,
};

/* An outgrown block stays allocated: a fast path that a signal interrupted may still write to it.
 */
struct block {
    struct block *outgrown;
    size_t size;
    struct frame frames[];
};

static struct block *block_of(const struct stack *stack)
{
    return stack->frames ? (struct block *)((char *)stack->frames - sizeof(struct block)) : NULL;
}

bool stack_reserve(struct stack *stack, uint32_t depth)
{
    size_t size = SMALLEST_BLOCK;

    if (stack->frames && depth <= stack->capacity)
        return true;
    while (size < sizeof(struct block) + (depth + (size_t)1) * sizeof(struct frame))
        size *= 2;

    struct block *block = depth <= DEEPEST ? memory_allocate(size) : NULL;

    if (!block)
        return false;
    block->outgrown = block_of(stack);
    block->size = size;
    if (stack->frames)
        memcpy(block->frames, stack->frames, (stack->capacity + 1) * sizeof(struct frame));
    /* keep_exits_of reads the depth and then the frames from another thread: the copy must come
       before the pointer, and that before any greater depth. */
    __atomic_store_n(&stack->frames, block->frames, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    stack->capacity = (uint32_t)((size - sizeof *block) / sizeof(struct frame) - 1);
    return true;
}

static size_t values_size(size_t words)
{
    return sizeof(struct frame_values) + words * sizeof(uint64_t);
}

bool frame_reserve_values(struct frame *frame, uint16_t words)
{
    size_t size = FRAME_VALUES_SMALLEST;

    if (frame->values && frame->values->capacity >= words)
        return true;
    while (size < values_size(words))
        size *= 2;

    struct frame_values *const values = memory_allocate(size);

    if (!values)
        return false;
    values->capacity = (uint16_t)((size - sizeof *values) / sizeof *values->words);
    values->outgrown = frame->values;
    frame->values = values;
    return true;
}

bool stack_copy_frames(struct stack *to, const struct stack *from, uint32_t depth)
{
    if (!stack_reserve(to, depth))
        return false;
    for (uint32_t at = 0; at <= depth; at++) {
        const struct frame_values *const values = from->frames[at].values;
        struct frame *const copy = &to->frames[at];

        if (values && !frame_reserve_values(copy, values->count))
            return false;
        memcpy(copy, &from->frames[at], offsetof(struct frame, values));
        if (values) {
            memcpy(copy->values, values, offsetof(struct frame_values, capacity));
            memcpy(copy->values->words, values->words, values->count * sizeof *values->words);
        }
    }
    return true;
}

void stack_free_frames(struct stack *stack)
{
    for (uint32_t at = 1; at <= stack->capacity; at++) {
        for (struct frame_values *values = stack->frames[at].values, *next; values; values = next) {
            next = values->outgrown;
            memory_free(values, values_size(values->capacity));
        }
    }
    for (struct block *block = block_of(stack), *next; block; block = next) {
        next = block->outgrown;
        memory_free(block, block->size);
    }
    stack->frames = NULL;
    stack->capacity = 0;
}
