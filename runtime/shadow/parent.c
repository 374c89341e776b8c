/* A frame is dead if the stack pointer has passed it, or if its return address, or an outer
   frame's, has been overwritten. */
#include "shadow/parent.h"

#include "shadow/callee.h"

enum {
    /* A dead frame's return address can survive by chance, but hardly this many in a row. */
    FRAMES_CHECKED = 16,
};

/* The innermost frame whose stack pointer is at least `sp`. */
static uint32_t innermost_from(struct span span, uintptr_t sp)
{
    uint32_t low = span.base, high = span.depth;

    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;

        if (span.stack->frames[middle].sp >= sp)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static struct hit entry_of(const struct frame *frame)
{
    return (struct hit){frame->sp, frame->tag, frame->frame_size, frame->return_address};
}

static uint32_t innermost_above(struct span span, const struct hit *hit)
{
    const uint32_t depth = innermost_from(span, hit->sp + 1);

    if (depth == span.depth)
        return depth;

    const uint32_t last = innermost_from(span, hit->sp);
    const struct frame *jumper = &span.stack->frames[last];

    if (last > depth && frame_has_jumped(jumper))
        return hit_kind(hit) == SLED_EVENT_ENTRY && !frame_is_over(jumper) &&
                       callee_of_jump(jumper, hit, true)
                   ? last
                   : depth;

    const struct hit next = entry_of(&span.stack->frames[depth + 1]);

    return depth + (next.sp == hit->sp && context_starts_within(&next, hit));
}

/* For the last frame of a chain. */
static bool jump_goes_on(const struct frame *frame, const struct hit *hit)
{
    return !frame_is_over(frame) && (frame->sp == hit->sp || chain_goes_on(frame, hit, false));
}

/* The depth below the chain whose last frame is at `depth`. */
static uint32_t below_chain(struct span span, uint32_t depth)
{
    return (uint32_t)(frame_first_of_chain(&span.stack->frames[depth]) - span.stack->frames) - 1;
}

uint32_t depth_past_lapsed(struct span span, const struct hit *hit)
{
    uint32_t depth = span.depth;

    while (depth > span.base && frame_has_jumped(&span.stack->frames[depth]) &&
           !jump_goes_on(&span.stack->frames[depth], hit))
        depth = below_chain(span, depth);
    return depth;
}

static uint32_t innermost_intact(struct span span, uint32_t depth, const struct hit *hit)
{
    const uintptr_t sp = hit->sp;
    uintptr_t readable_page = round_down(sp, page_size);

    for (uint32_t at = depth; at > span.base && depth - at < FRAMES_CHECKED;
         at = below_chain(span, at)) {
        const struct frame *frame = &span.stack->frames[at];

        if (frame_has_jumped(frame)) {
            /* Once it has made a traced call, its callers can tell whether that is alive. */
            if (at == depth && !jump_goes_on(frame, hit))
                depth = below_chain(span, at);
            continue;
        }

        const struct hit entry = entry_of(frame);
        const uintptr_t slot = target_return_slot(frame->sp, frame->frame_size);
        const uintptr_t page = round_down(slot, page_size);

        if ((span.mapped && slot >= sp) || (page != readable_page && system_readable(page)))
            readable_page = page;
        if ((page != readable_page ||
             !target_return_is_intact(frame->sp, frame->frame_size, frame->return_address)) &&
            !context_is_interrupted(&entry, sp))
            depth = below_chain(span, at);
    }
    return depth;
}

static bool is_direct(const struct frame *frame, const struct hit *hit)
{
    if (hit_kind(hit) != SLED_EVENT_ENTRY)
        return frame_function(frame) == hit_function(hit);

    return frame_has_jumped(frame)
               ? frame->sp == hit->sp
               : function_holds_return(frame_function(frame), hit->return_address);
}

struct parent parent_of(struct span span, const struct hit *hit)
{
    const uint32_t depth = innermost_intact(span, innermost_above(span, hit), hit);
    const struct frame *frame = &span.stack->frames[depth];

    if (depth == span.base)
        return (struct parent){.depth = depth};
    return (struct parent){.depth = depth,
                           .found = true,
                           .inside =
                               !frame_has_jumped(frame) && hit->sp + frame->frame_size > frame->sp,
                           .direct = is_direct(frame, hit)};
}

uint32_t frame_of(struct span span, const struct hit *hit)
{
    const uint32_t depth = innermost_from(span, hit->sp);
    const struct frame *frame = &span.stack->frames[depth];

    return depth > span.base && frame->sp == hit->sp &&
                   (frame_function(frame) == hit_function(hit) ||
                    (frame_has_jumped(frame) && callee_can_exit(frame, hit)))
               ? depth
               : 0;
}
