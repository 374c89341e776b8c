/* mode=profile: each full buffer is added into a tree of call paths, and thrown away. A reader adds
   the buffers that were still being filled. */
#include "record/store.h"

#include "base/system.h"
#include "core/function.h"
#include "record/call_tree.h"
#include "record/writer.h"

enum {
    MOST_BYTES = 64 << 20,
};

static void reset(const struct options *options)
{
    call_trees_reset(options && options->max_size / 2 < MOST_BYTES ? options->max_size / 2
                                                                   : MOST_BYTES);
}

static bool provide(struct log *log)
{
    if (!log->offset && !(log->tree = call_tree_take()))
        return false;
    return store_provide_growing(log, LOG_SMALL_WINDOW_SIZE);
}

/* These two return the new innermost call, or NULL if the trace has ended. */
static inline struct open_call *enter(struct call_tree *tree, struct open_call *caller,
                                      uint32_t function, uint64_t time, bool inherited)
{
    struct node *node = caller->node->last_callee;
    bool repeated = false;

    if (UNLIKELY(!node || node->function != function)) {
        if (!(node = call_tree_callee(tree, caller->node, function)))
            return NULL;
        repeated = node != caller->node->last_callee && call_tree_repeats(tree, caller, node);
    }
    if (UNLIKELY(caller + 1 == tree->calls + tree->capacity)) {
        const uint32_t depth = tree->capacity - 1;

        if (!call_tree_deepen(tree))
            return NULL;
        caller = tree->calls + depth;
    }
    node->record->calls += !inherited;
    caller[1] = (struct open_call){node, time, time, inherited, repeated};
    return caller + 1;
}

static inline struct open_call *leave(struct call_tree *tree, struct open_call *call, uint64_t time,
                                      bool whole)
{
    struct sled_profile_node *record = call->node->record;
    const uint64_t ticks = time - call->start;
    const unsigned octave = sled_profile_octave_of(ticks);
    struct sled_profile_octave *part = call->node->octaves ? call->node->octaves->record : NULL;

    if (LIKELY(!call->repeated))
        record->total += time - call->charged;
    if (UNLIKELY(call->inherited || !whole))
        return call - 1;
    if ((!part || part->octave != octave) && !(part = call_tree_octave(tree, call->node, octave)))
        return NULL;
    part->counts[sled_profile_bucket_of(ticks, octave)]++;
    if (UNLIKELY(ticks < record->min))
        record->min = ticks;
    if (UNLIKELY(ticks > record->max))
        record->max = ticks;
    return call - 1;
}

static bool is_dropped(const struct call_tree *tree, const struct open_call *call)
{
    return call > tree->calls && *function_role(call->node->function) & ROLE_DROPPED;
}

/* Calls that lost their exits may have ended long ago, so the `elapsed` ticks since the previous
   event go to their caller, as those of any unpatched function do. Only a pause or a change of
   stack closes other calls, and then all of them. */
static struct open_call *close_calls(struct call_tree *tree, struct open_call *call, uint32_t count,
                                     uint64_t time, uint64_t elapsed)
{
    const bool closes_all = count == call - tree->calls;

    call->node->record->self -= elapsed;
    for (; count && (!closes_all || is_dropped(tree, call)); count--)
        call = leave(tree, call, time - elapsed, false);
    call->node->record->self += elapsed;
    for (; count; count--)
        call = leave(tree, call, time, false);
    return call;
}

static struct open_call *add_rare_event(struct call_tree *tree, struct open_call *call,
                                        const uint64_t *event, uint64_t time, uint64_t elapsed)
{
    const unsigned kind = sled_event_kind(*event);

    if (kind == SLED_EVENT_CLOSE)
        call = close_calls(tree, call, sled_event_value(*event), time, elapsed);
    else if (kind == SLED_EVENT_UNWIND)
        for (uint32_t left = sled_event_value(*event); left && call; left--)
            call = leave(tree, call, time, true);
    else if (kind == SLED_EVENT_EXTENDED && sled_extended_type_of(*event) == SLED_EXTENDED_OPEN &&
             event[2] == (uint64_t)(call - tree->calls))
        call = enter(tree, call, (uint32_t)event[1], time, true);
    return call;
}

static bool add_batch(struct call_tree *tree, const struct batch *batch)
{
    const uint64_t *event = (const uint64_t *)(batch->head + 1), *const end = event + batch->count;
    struct open_call *call = tree->calls + tree->depth;
    uint64_t epoch = (uint64_t)batch->head->epoch << 32, last = tree->time;

    for (; event < end && call; event++) {
        const unsigned kind = sled_event_kind(*event);
        const uint64_t stamp = epoch | (uint32_t)*event, time = stamp > last ? stamp : last;

        if (UNLIKELY(kind == SLED_EVENT_EPOCH)) {
            epoch = *event << 32;
            continue;
        }

        const uint64_t elapsed = time - last;

        call->node->record->self += elapsed;
        last = time;
        if (kind == SLED_EVENT_ENTRY) {
            call = enter(tree, call, sled_event_value(*event), time, false);
        } else if (LIKELY(kind == SLED_EVENT_EXIT || kind == SLED_EVENT_TAIL)) {
            call = leave(tree, call, time, true);
        } else {
            call = add_rare_event(tree, call, event, time, elapsed);
            event += sled_event_payload_words(*event);
        }
    }
    if (!call)
        return false;
    tree->depth = (uint32_t)(call - tree->calls);
    tree->time = batch->time > last ? batch->time : last;
    for (; is_dropped(tree, call); call--) {
        call->node->record->total += call->repeated ? 0 : last - call->charged;
        call->charged = tree->time;
    }
    call->node->record->self += tree->time - last;
    for (; call > tree->calls; call--) {
        call->node->record->total += call->repeated ? 0 : tree->time - call->charged;
        call->charged = tree->time;
    }
    return true;
}

/* A kill in the middle leaves some of the events added, so until then all count as lost. */
static bool save(struct log *log, const struct batch *batch)
{
    writer_count_lost((int64_t)batch->count);
    buffer_withdraw(log->window);
    if (!add_batch(log->tree, batch))
        return false;
    writer_count_lost(-(int64_t)batch->count);
    return true;
}

static void release(struct log *log, uint64_t offset)
{
    writer_return_buffer(offset, log->size);
    call_tree_give_back(log->tree);
}

const struct store profile_store = {
    SLED_TRACE_MODE_PROFILE, true, false, reset, provide, save, release};
