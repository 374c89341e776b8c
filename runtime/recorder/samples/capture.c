/* Looking up an address in .eh_frame costs far more than using what is found, so that is kept. */
#include "recorder/samples/capture.h"

#include "os/memory.h"
#include "program/function_table.h"
#include "recorder/samples/objects.h"
#include "unwind/unwind.h"

enum {
    KEPT_RULES = 509,
    SPARE_RULES = 7,
    /* With room for the runtime's own. */
    MOST_FRAMES = SLED_SAMPLE_MOST_FRAMES + 16,
};

/* A thread that finds it busy does without, rather than wait. */
static struct {
    struct kept_rules *kept;
    bool is_busy;
    bool is_stale;
} cache;

struct capture {
    struct sample *sample;
    const struct frame *top;
    const struct hit *hit;
    bool is_sound;
};

void capture_reset(void)
{
    cache.is_busy = false;
    cache.is_stale = true;
}

static void unwind(struct backtrace *backtrace, struct view *view,
                   const struct register_file *registers)
{
    const bool has_cache = !__atomic_exchange_n(&cache.is_busy, true, __ATOMIC_ACQUIRE);

    if (has_cache && __atomic_exchange_n(&cache.is_stale, false, __ATOMIC_RELAXED)) {
        if (cache.kept)
            memory_unmap(cache.kept, KEPT_RULES * sizeof *cache.kept);
        cache.kept = memory_map(KEPT_RULES * sizeof *cache.kept);
    }
    if (has_cache && cache.kept)
        unwind_within(backtrace, view, registers, cache.kept, KEPT_RULES);
    else
        unwind_within(backtrace, view, registers, (struct kept_rules[SPARE_RULES]){0}, SPARE_RULES);
    if (has_cache)
        __atomic_store_n(&cache.is_busy, false, __ATOMIC_RELEASE);
}

/* A call that has jumped leaves its place and its return address to the function that it jumped to.
   If the frames pass that place and none has both, the call is over. */
static bool has_evidently_ended(const struct frame *top, const struct backtrace *backtrace)
{
    bool is_passed = false;

    if (!frame_has_jumped(top))
        return false;
    for (const struct unwound_frame *frame = backtrace->frames;
         frame < backtrace->frames + backtrace->count; frame++) {
        if (frame->sp == top->sp && frame->return_address == top->return_address)
            return false;
        is_passed |= frame->sp > top->sp;
    }
    return is_passed;
}

/* Leaves out the runtime's frames, and at an entry that of the call which has yet to begin. */
static bool rewind_to_hit(struct backtrace *backtrace, const struct hit *hit)
{
    uint32_t own = backtrace->count;

    while (own && backtrace->frames[own - 1].sp != hit->sp)
        own--;
    if (!own)
        return false;
    /* An exit in the return form has left only the trampoline in its function's place. */
    if (hit_is_exit(hit) && function_kind(hit_function(hit)) == FUNCTION_MAPPED)
        backtrace->frames[own - 1].at = function_address(hit_function(hit));
    own -= hit_is_exit(hit);
    backtrace->frames += own;
    backtrace->count -= own;
    return true;
}

/* False if a library has gone, so that the rules that were kept may have misled. */
static bool encode(struct sample *sample, struct view *view, const struct backtrace *backtrace)
{
    const struct object *previous = NULL;
    uint32_t used = 0;

    for (; used < backtrace->count && sample->head.count < SLED_SAMPLE_MOST_FRAMES; used++) {
        const uintptr_t at = backtrace->frames[used].at;
        struct object *object = objects_find(view, at);

        if (!object)
            break;
        if (object != previous && !object_is_still_there(view, object)) {
            __atomic_store_n(&cache.is_stale, true, __ATOMIC_RELAXED);
            return false;
        }
        if (object != previous || !(object->id.flags & SLED_OBJECT_RUNTIME))
            sample->frames[sample->head.count++] =
                sled_sample_frame(object->id.number, at - object->id.load_bias);
        previous = object;
    }
    sample->head.flags = backtrace->is_whole && used == backtrace->count ? SLED_SAMPLE_WHOLE : 0;
    return sample->head.count != 0;
}

static bool take(const struct capture *capture, struct view *view,
                 const struct register_file *registers)
{
    struct unwound_frame frames[MOST_FRAMES];
    struct backtrace backtrace = {frames, .capacity = MOST_FRAMES};

    unwind(&backtrace, view, registers);
    if (capture->hit && !rewind_to_hit(&backtrace, capture->hit))
        return false;
    capture->sample->head.count = 0;
    capture->sample->head.ended =
        has_evidently_ended(capture->top, &backtrace) ? frame_function(capture->top) : 0;
    return encode(capture->sample, view, &backtrace);
}

static void take_from_here(struct register_file *registers, void *argument)
{
    struct capture *capture = argument;
    struct view view;

    view_open_in_place(&view);
    capture->is_sound = take(capture, &view, registers);
}

bool capture_self(struct sample *sample, const struct frame *top, const struct hit *hit)
{
    struct capture capture = {sample, top, hit, false};

    unwinding_with_own_registers(take_from_here, &capture);
    return capture.is_sound;
}

bool capture_other(struct sample *sample, const struct frame *top, struct view *view,
                   const struct register_file *registers)
{
    return take(&(struct capture){sample, top, NULL, false}, view, registers);
}

bool capture_ends_in_runtime(const struct sample *sample)
{
    return object_numbered(sled_sample_object(sample->frames[0]))->id.flags & SLED_OBJECT_RUNTIME;
}
