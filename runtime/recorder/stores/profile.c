/* mode=profile: each full buffer is added into a tree of call paths, and thrown away. A reader adds
   the buffers that were still being filled. */
#include "recorder/stores/profile.h"

#include "os/system.h"
#include "program/function_table.h"
#include "recorder/stores/call_tree.h"
#include "recorder/stores/growing.h"
#include "recorder/stores/usual_events.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"
#include "session/view.h"

enum {
    MOST_BYTES = 64 << 20,
};

static void reset(const struct options *options)
{
    if (options)
        usual_events_prepare();
    call_trees_reset(options && options->max_size / 2 < MOST_BYTES ? options->max_size / 2
                                                                   : MOST_BYTES);
}

static bool provide(struct log *log)
{
    if (!log->offset && !(log->tree = call_tree_take()))
        return false;
    return growing_provide(log, LOG_SMALL_WINDOW_SIZE);
}

/* These two return the new innermost call, or NULL if the trace has ended. */
static struct open_call *enter(struct call_tree *tree, struct open_call *caller, uint32_t function,
                               uint64_t time, bool inherited)
{
    struct node *node = call_tree_callee(tree, caller->node, function);

    if (!node)
        return NULL;

    const bool repeated = call_tree_repeats(tree, caller, node);

    if (UNLIKELY(caller + 1 == tree->calls + tree->capacity)) {
        const uint32_t depth = tree->capacity - 1;

        if (!call_tree_deepen(tree))
            return NULL;
        caller = tree->calls + depth;
    }
    node->record->calls += !inherited;
    caller[1] = (struct open_call){node, time, time, inherited, repeated, false};
    return caller + 1;
}

static struct open_call *leave(struct call_tree *tree, struct open_call *call, uint64_t time,
                               bool whole)
{
    const uint64_t ticks = time - call->start;

    if (LIKELY(!call->repeated))
        call->node->record->total += time - call->charged;
    if (UNLIKELY(call->inherited || !whole))
        return call - 1;

    const unsigned octave = sled_profile_octave_of(ticks);
    struct sled_profile_octave *part = call_tree_octave(tree, call->node, octave);

    if (!part)
        return NULL;
    part->counts[sled_profile_bucket_of(ticks, octave)]++;
    call_tree_widen_range(call->node->record, ticks);
    return call - 1;
}

static bool lost_exits(const struct call_tree *tree, const struct open_call *call, uint64_t since)
{
    return call > tree->calls && (*function_role(call->node->function) & ROLE_DROPPED ||
                                  view_patching_time(call->node->function) > since);
}

/* Calls that lost their exits may have ended long ago, so the `elapsed` ticks since the previous
   event go to their caller, as those of any unpatched function do. Only a pause or a change of
   stack closes other calls, and then all of them. */
static struct open_call *close_calls(struct call_tree *tree, struct open_call *call, uint32_t count,
                                     uint64_t time, uint64_t elapsed)
{
    const bool closes_all = count == call - tree->calls;

    call->node->record->self -= elapsed;
    for (; count && (!closes_all || lost_exits(tree, call, time - elapsed)); count--)
        call = leave(tree, call, time - elapsed, false);
    call->node->record->self += elapsed;
    for (; count; count--)
        call = leave(tree, call, time, false);
    return call;
}

/* Takes the recorder's own time out of every open call. */
static void pass_stall(struct call_tree *tree, struct open_call *call, const uint64_t *event,
                       uint64_t elapsed)
{
    const uint64_t ticks = event[1] < elapsed ? event[1] : elapsed;

    writer_count_stalls(event[2], event[1]);
    call->node->record->self -= ticks;
    for (; call > tree->calls; call--) {
        call->start += ticks;
        call->charged += ticks;
    }
}

static bool count_lapse(struct call_tree *tree, const struct open_call *call, uint64_t ticks)
{
    struct sled_profile_lapses *lapses = call_tree_lapses(tree, call->node);

    if (lapses) {
        lapses->calls++;
        lapses->ticks += ticks;
    }
    return lapses != NULL;
}

/* The calls of a chain lapse at one moment, and the time since the event before is in doubt for
   each. */
static struct open_call *lapse(struct call_tree *tree, struct open_call *call, uint64_t time,
                               uint64_t elapsed)
{
    if (elapsed || tree->lapse_time != time)
        tree->lapse_ticks = elapsed;
    tree->lapse_time = time;
    return count_lapse(tree, call, tree->lapse_ticks) ? leave(tree, call, time, true) : NULL;
}

static struct open_call *add_rare_event(struct call_tree *tree, struct open_call *call,
                                        const uint64_t *event, uint64_t time, uint64_t elapsed)
{
    const unsigned kind = sled_event_kind(*event);

    if (kind == SLED_EVENT_CLOSE)
        call = close_calls(tree, call, sled_event_value(*event), time, elapsed);
    else if (kind == SLED_EVENT_JUMP)
        call->jumped = true;
    else if (kind == SLED_EVENT_LAPSE)
        call = lapse(tree, call, time, elapsed);
    else if (kind == SLED_EVENT_UNWIND)
        for (uint32_t left = sled_event_value(*event); left && call; left--)
            call = leave(tree, call, time, true);
    else if (kind == SLED_EVENT_EXTENDED && sled_extended_type_of(*event) == SLED_EXTENDED_OPEN &&
             event[2] == (uint64_t)(call - tree->calls))
        call = enter(tree, call, (uint32_t)event[1], time, true);
    else if (kind == SLED_EVENT_EXTENDED && sled_extended_type_of(*event) == SLED_EXTENDED_STALL)
        pass_stall(tree, call, event, elapsed);
    return call;
}

static bool add_event(struct call_tree *tree, struct batch_cursor *at)
{
    const uint64_t *const event = at->event;
    const unsigned kind = sled_event_kind(*event);
    const uint64_t stamp = at->epoch | (uint32_t)*event;
    const uint64_t elapsed = stamp > at->time ? stamp - at->time : 0;

    at->event += 1 + sled_event_payload_words(*event);
    if (kind == SLED_EVENT_EPOCH) {
        at->epoch = *event << 32;
        return true;
    }
    at->call->node->record->self += elapsed;
    at->time += elapsed;
    if (kind == SLED_EVENT_ENTRY)
        at->call = enter(tree, at->call, sled_event_value(*event), at->time, false);
    else if (kind == SLED_EVENT_EXIT || kind == SLED_EVENT_TAIL)
        at->call = leave(tree, at->call, at->time, true);
    else
        at->call = add_rare_event(tree, at->call, event, at->time, elapsed);
    return at->call != NULL;
}

static bool add_batch(struct call_tree *tree, const struct batch *batch)
{
    const uint64_t *const events = (const uint64_t *)(batch->head + 1);
    struct batch_cursor at = {events, events + batch->count, tree->calls + tree->depth,
                              (uint64_t)batch->head->epoch << 32, tree->time};

    while (at.event < at.end) {
        usual_events_add(tree, &at);
        if (at.event < at.end && !add_event(tree, &at))
            return false;
    }

    struct open_call *call = at.call;
    const uint64_t last = at.time;

    tree->depth = (uint32_t)(call - tree->calls);
    tree->time = batch->time > last ? batch->time : last;
    tree->idle_ticks = tree->time - last;
    for (; lost_exits(tree, call, UINT64_MAX); call--) {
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
    struct call_tree *tree = log->tree;

    /* Calls that are left open after a jump may have ended long ago. */
    for (const struct open_call *call = tree->calls + tree->depth;
         call > tree->calls && call->jumped && count_lapse(tree, call, tree->idle_ticks);)
        call--;
    pool_give_back(offset, log->size);
    call_tree_give_back(tree);
}

const struct store profile_store = {
    SLED_TRACE_MODE_PROFILE, true, false, reset, provide, save, release, NULL};
