/* Tells a signal handler from outside code's own callee, and queues the calls that must wait. */
#include "callout/reentry.h"

#include "arch/branch.h"
#include "callout/layout.h"
#include "callout/task_values.h"
#include "session/state.h"
#include "os/memory.h"
#include "program/function_table.h"
#include "itt/client/forward.h"
#include "shadow/bounds.h"
#include "shadow/callee.h"

#include <string.h>
#include <sys/mman.h>

enum {
    BLOCK_HITS = 255,
    MOST_BLOCKS = 1 << 14,
    /* A hit further than this below the guard is on another stack. */
    DEEPEST_CALLOUT_CALL = 1 << 20,
    FURTHEST_SEARCH = 64 << 10, /* for a signal's frame, with no system call */
};

struct deferred_annotation {
    struct annotation annotation;
    size_t size;
    uint64_t value[];
};

struct deferred_block {
    struct deferred_block *next;
    uint32_t count; /* places taken, which may pass BLOCK_HITS */
    struct deferred_hit hits[BLOCK_HITS];
};

uint64_t deferral_losses;

static struct deferred_block *free_block(struct deferred_block *block)
{
    struct deferred_block *next = block->next;

    for (uint32_t i = 0; i < block->count && i < BLOCK_HITS; i++)
        if (block->hits[i].hit.sp && hit_kind(&block->hits[i].hit) != SLED_EVENT_TAIL)
            task_values_free(block->hits[i].values);
    memory_free(block, sizeof *block);
    return next;
}

void deferral_free(struct deferral *deferral)
{
    while (deferral->queue.first)
        deferral->queue.first = free_block(deferral->queue.first);
}

/* NULL if the last block is full. One that is never filled in reads as nothing. */
static struct deferred_hit *take_place(const struct deferred_queue *queue)
{
    struct deferred_block *block = __atomic_load_n(&queue->last, __ATOMIC_RELAXED);
    const uint32_t place =
        block ? __atomic_fetch_add(&block->count, 1, __ATOMIC_RELAXED) : BLOCK_HITS;

    return place < BLOCK_HITS ? &block->hits[place] : NULL;
}

static struct deferred_hit *make_place(struct deferred_queue *queue)
{
    struct deferred_hit *place = take_place(queue);
    struct deferred_block *block =
        place || queue->block_count == MOST_BLOCKS ? NULL : memory_allocate(sizeof *block);

    if (!block)
        return place;
    *(queue->last ? &queue->last->next : &queue->first) = block;
    queue->last = block;
    queue->block_count++;
    return take_place(queue);
}

static bool fill(struct deferred_hit *place, const struct hit *hit)
{
    if (place)
        *place = (struct deferred_hit){
            *hit, .target = hit_kind(hit) == SLED_EVENT_TAIL ? branch_jump_target(hit) : 0};
    return place != NULL;
}

static enum verdict enqueue(struct deferral *deferral, const struct hit *hit)
{
    struct deferred_hit *place = make_place(&deferral->queue);

    if (!fill(place, hit) && hit_kind(hit) == SLED_EVENT_ENTRY)
        __atomic_add_fetch(&deferral_losses, 1, __ATOMIC_RELAXED);
    if (place && task_values_are_at(hit))
        place->values = task_values_defer(hit);
    return VERDICT_LEAVE;
}

void deferral_add_annotation(struct deferral *deferral, const struct annotation *annotation)
{
    struct deferred_hit *place = make_place(&deferral->queue);
    const size_t value_size = annotation_value_size(annotation);
    const size_t size = sizeof(struct deferred_annotation) + value_size;
    struct deferred_annotation *copy = place ? memory_allocate(size) : NULL;

    if (!copy) {
        __atomic_add_fetch(&deferral_losses, 1, __ATOMIC_RELAXED);
        return;
    }
    copy->annotation = *annotation;
    copy->size = size;
    if (value_size)
        copy->annotation.value = memcpy(copy->value, annotation->value, value_size);
    place->annotation = copy;
}

static bool on_signal_stack(const struct deferral *deferral, uintptr_t sp)
{
    return sp >= deferral->signal_low && sp < deferral->signal_high;
}

static bool on_other_signal_stack(struct deferral *deferral, const struct hit *hit,
                                  uintptr_t interrupted)
{
    return (on_signal_stack(deferral, hit->sp) ||
            bounds_signal_stack(hit, &deferral->signal_low, &deferral->signal_high)) &&
           !on_signal_stack(deferral, interrupted);
}

static bool in_handler(struct deferral *deferral, const struct hit *hit, signal_mask mask)
{
    if (hit_kind(hit) == SLED_EVENT_ENTRY && hit->sp >= deferral->handler_sp &&
        context_caller(hit->return_address) == CALLER_SIGNAL) {
        deferral->handler_sp = hit->sp;
        deferral->handler_has_sleds = true;
    }
    if (hit->sp > deferral->handler_sp) {
        /* Under the runtime's own mask, any such frame is the remains of an old one. */
        const bool interrupted =
            mask != ALL_BUT_FAULTS &&
            context_holds_signal_frame(hit->sp, (uintptr_t)deferral->guard, mask);

        deferral->handler_sp = interrupted ? hit->sp : 0;
        deferral->handler_has_sleds = false;
        return interrupted;
    }
    if (hit->sp == deferral->handler_sp && deferral->handler_has_sleds &&
        hit_kind(hit) == SLED_EVENT_EXIT)
        deferral->handler_sp = 0;
    return true;
}

static bool is_above(uintptr_t guard, uintptr_t sp)
{
    return guard > sp && guard - sp < DEEPEST_CALLOUT_CALL &&
           sys_msync(round_down(sp, page_size), guard - round_down(sp, page_size), MS_ASYNC) == 0;
}

static bool is_intact(const struct deferral *deferral)
{
    return *deferral->guard == (uintptr_t)GUARD_MARK;
}

bool deferral_was_abandoned(const struct deferral *deferral)
{
    const uintptr_t guard = (uintptr_t)deferral->guard;

    return !system_readable(guard) || !is_intact(deferral) || is_above((uintptr_t)&guard, guard);
}

static enum verdict leave_own_call(struct deferral *deferral, uintptr_t sp)
{
    const uintptr_t low = round_down(sp, page_size);
    const uintptr_t high = round_up((uintptr_t)deferral->guard, page_size);
    const bool joins = low <= deferral->searched_high && high >= deferral->searched_low;

    if (!joins || low < deferral->searched_low)
        deferral->searched_low = low;
    if (!joins || high > deferral->searched_high)
        deferral->searched_high = high;
    return VERDICT_LEAVE;
}

static enum verdict judge_guarded(struct deferral *deferral, const struct hit *hit,
                                  signal_mask mask)
{
    const uintptr_t guard = (uintptr_t)deferral->guard;

    if (system_readable(guard) && is_intact(deferral)) {
        if (on_other_signal_stack(deferral, hit, guard))
            return enqueue(deferral, hit);
        if (is_above(guard, hit->sp))
            return in_handler(deferral, hit, mask) ? enqueue(deferral, hit)
                                                   : leave_own_call(deferral, hit->sp);
    }
    deferral->guard = NULL;
    deferral->handler_sp = 0;
    return VERDICT_RECOVER;
}

static bool enters_allocator(const struct hit *hit)
{
    return hit_kind(hit) == SLED_EVENT_ENTRY &&
           *function_state(hit_function(hit)) & FUNCTION_ALLOCATOR;
}

/* Its tail calls carry on its work, as to unlock its mutex, so this goes by its return address and
   not by its exit. */
static bool allocator_runs(struct deferral *deferral, const struct hit *hit)
{
    const struct frame *allocator = &deferral->allocator;
    const struct hit entry = {.sp = allocator->sp, .return_address = allocator->return_address};

    if (hit->sp == allocator->sp)
        return hit_is_exit(hit) ||
               (hit_kind(hit) == SLED_EVENT_ENTRY && frame_has_jumped(allocator) &&
                callee_of_jump(allocator, hit, true));
    if (hit->sp > allocator->sp && !on_other_signal_stack(deferral, hit, allocator->sp))
        return false;
    return frame_has_jumped(allocator)
               ? branch_return_is_pending(hit, allocator->sp, allocator->return_address, false)
               : context_call_goes_on(&entry, hit);
}

enum verdict deferral_judge(struct deferral *deferral, const struct hit *hit, signal_mask mask)
{
    struct frame *allocator = &deferral->allocator;

    if (deferral->guard)
        return judge_guarded(deferral, hit, mask);
    if (allocator->sp && !allocator_runs(deferral, hit))
        allocator->sp = 0;
    if (!allocator->sp && !enters_allocator(hit))
        return VERDICT_DELIVER;
    if (!allocator->sp && deferral->queue.first)
        return VERDICT_RESTART;
    enqueue(deferral, hit);
    if (!allocator->sp) {
        *allocator = (struct frame){hit->sp, hit->return_address, .tag = hit->tag};
    } else if (hit->sp == allocator->sp && hit_kind(hit) == SLED_EVENT_TAIL) {
        frame_jump(allocator, branch_jump_target(hit), session_narrows());
    } else if (hit->sp == allocator->sp && hit_kind(hit) == SLED_EVENT_EXIT) {
        allocator->sp = 0;
        return VERDICT_FLUSH;
    }
    return VERDICT_LEAVE;
}

bool deferral_is_own_call(const struct deferral *deferral, const struct hit *hit)
{
    const uintptr_t guard = (uintptr_t)deferral->guard, below = guard - hit->sp;
    const signal_mask no_ones = ~(signal_mask)0; /* SIGKILL is never blocked */

    if (deferral->handler_sp)
        return false;
    if (below - 1 < LEAST_SIGNAL_FRAME - 1)
        return is_intact(deferral);
    /* What looks like a signal's frame may be the remains of one, which only the mask can tell. */
    return below < FURTHEST_SEARCH && hit->sp >= deferral->searched_low &&
           guard <= deferral->searched_high && is_intact(deferral) &&
           !context_holds_signal_frame(hit->sp, guard, no_ones);
}

static bool is_plainly_handler(const struct deferral *deferral, const struct hit *hit)
{
    const uintptr_t guard = (uintptr_t)deferral->guard;

    if (on_signal_stack(deferral, hit->sp) && !on_signal_stack(deferral, guard))
        return true;
    return deferral->handler_sp - hit->sp < DEEPEST_CALLOUT_CALL &&
           (hit->sp < deferral->handler_sp || !deferral->handler_has_sleds) && is_intact(deferral);
}

static bool is_plainly_in_allocator(const struct deferral *deferral, const struct hit *hit,
                                    uintptr_t floor)
{
    const struct frame *allocator = &deferral->allocator;

    if (on_signal_stack(deferral, hit->sp) && !on_signal_stack(deferral, allocator->sp))
        return true;
    return allocator->sp - hit->sp - 1 < DEEPEST_CALLOUT_CALL && allocator->sp >= floor &&
           branch_return_is_pending(hit, allocator->sp, allocator->return_address, true);
}

bool deferral_add_quickly(struct deferral *deferral, const struct hit *hit, uintptr_t floor)
{
    if (deferral->guard ? !is_plainly_handler(deferral, hit)
                        : !deferral->allocator.sp || !is_plainly_in_allocator(deferral, hit, floor))
        return false;
    return !task_values_are_at(hit) && fill(take_place(&deferral->queue), hit);
}

void deferral_replay(struct deferral *deferral, void (*report)(const struct deferred_hit *hit),
                     void (*annotate)(const struct annotation *annotation))
{
    struct deferred_block *block = deferral->queue.first;

    deferral->queue = (struct deferred_queue){0};
    deferral->handler_sp = deferral->signal_high = 0;
    for (; block; block = free_block(block)) {
        for (uint32_t i = 0; i < block->count && i < BLOCK_HITS; i++) {
            const struct deferred_hit *hit = &block->hits[i];

            if (hit->hit.sp) {
                report(hit);
            } else if (hit->annotation) {
                annotate(&hit->annotation->annotation);
                memory_free(hit->annotation, hit->annotation->size);
            }
        }
    }
}

bool deferral_is_allocator(const char *name)
{
    static const char *const names[] = {"malloc",       "calloc",         "realloc",
                                        "reallocarray", "free",           "memalign",
                                        "valloc",       "posix_memalign", "aligned_alloc"};
    static const char *const operators[] = {"_Znw", "_Zna", "_Zdl", "_Zda"};

    for (size_t i = 0; i < SLED_COUNT(names); i++)
        if (*name == *names[i] && strcmp(name, names[i]) == 0)
            return true;
    for (size_t i = 0; i < SLED_COUNT(operators); i++)
        if (*name == '_' && strncmp(name, operators[i], 4) == 0)
            return true;
    return false;
}
