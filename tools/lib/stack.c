/* The rarer operations on a replayed stack; the frequent ones are inline in stack.h. */
#include "lib/stack.h"

#include "lib/memory.h"

#include <sys/param.h>

void stack_enlarge(struct stack *stack)
{
    stack->capacity = MAX(stack->capacity * 2, 2);
    stack->frames = memory_resize(stack->frames, stack->capacity, sizeof *stack->frames);
    stack->top = stack->count ? &stack->frames[stack->count - 1] : NULL;
}

/* Returns whether this stack had the function open already. */
bool stack_open_elsewhere(struct stack *stack, uint32_t function)
{
    struct stack_context *context = stack->context;
    struct openers *openers = &context->openers[function];
    const uint64_t key = keymap_pair(stack->track.number, function);

    if (keymap_get(&context->other_openers, key))
        return true;
    if (openers->first_track) {
        keymap_put(&context->other_openers, key, 1);
        openers->others++;
    } else {
        openers->first_track = stack->track.number;
    }
    return false;
}

void stack_close_elsewhere(struct stack *stack, uint32_t function)
{
    keymap_remove(&stack->context->other_openers, keymap_pair(stack->track.number, function));
    stack->context->openers[function].others--;
}

uint64_t stack_depth(const struct stack *stack)
{
    if (stack->hidden == STACK_ANY_DEPTH)
        return STACK_ANY_DEPTH;
    return stack->hidden ? stack->count - 1 + stack->hidden : stack->count;
}

void stack_push_unknown(struct stack *stack, uint64_t count, uint64_t now)
{
    stack->hidden = count;
    stack_push(stack, STACK_UNKNOWN_ID, FUNCTION_UNKNOWN, true, now);
}

void stack_unwind(struct stack *stack, uint64_t count, enum call_ending ending, uint64_t now)
{
    while (count) {
        if (stack->top->id != STACK_UNKNOWN_ID) {
            stack_pop(stack, ending, now);
            count--;
            continue;
        }
        if (stack->hidden == STACK_ANY_DEPTH)
            return;

        const uint64_t closed = MIN(count, stack->hidden);

        count -= closed;
        stack->hidden -= closed;
        if (!stack->hidden)
            stack_pop(stack, ending, now);
    }
}

void stack_close_all(struct stack *stack, enum call_ending ending, uint64_t now)
{
    while (stack->count)
        stack_pop(stack, ending, now);
    stack->hidden = 0;
}

void stack_park(struct stack *stack, uint64_t now)
{
    stack->is_parked = true;
    stack->parked_at = now;
}

void stack_resume(struct stack *stack, uint64_t now)
{
    if (stack->is_parked)
        stack->parked += now - stack->parked_at;
    stack->is_parked = false;
}
