/* A *run* is a stretch of one thread that samples cover without a break. Within it, a call's own
   time goes to the latest sample that fell in that own time, or else to the first. Outside runs it
   goes to none. */
#include "replay/sample_plan.h"

#include "replay/alignment.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* For the rounding of times. */
    RUN_SLACK_NS = 20000,
    MOST_ALIGNED = 512,
};

struct planner {
    struct sample_plan *plan;
    const struct sightings *sightings;
    struct sample_names *names;
    const struct functions *functions;
    size_t first_call; /* the plan's calls from here on are the sightings' */
    named_frames frames;
    uint64_t run_from, run_to;
};

static struct planned_call *planned(const struct planner *planner, const struct sighted_call *call)
{
    return &planner->plan->calls
                .items[planner->first_call + (size_t)(call - planner->sightings->calls.items)];
}

static const struct sighted_call *numbered(const struct planner *planner, uint32_t number)
{
    return number ? &planner->sightings->calls.items[number - 1] : NULL;
}

static struct sampled_path keep_path(const struct planner *planner, struct frame_run run,
                                     bool is_loose)
{
    struct sample_plan *plan = planner->plan;
    const uint32_t first = (uint32_t)plan->functions.count;

    if (is_loose)
        *ARRAY_PUSH(&plan->functions) = FUNCTION_UNKNOWN;
    for (size_t i = run.first; i < run.end; i++)
        if (planner->frames.items[i].nature != FRAME_OF_RUNTIME)
            *ARRAY_PUSH(&plan->functions) = planner->frames.items[i].function;
    return (struct sampled_path){first, (uint32_t)plan->functions.count - first};
}

/* Calls that had jumped stay open in the trace until the next event. Returns the innermost call
   that the sample is really in. */
static const struct sighted_call *pass_ended(const struct planner *planner,
                                             const struct sighting *sighting)
{
    const struct sled_sample *sample = sighting_sample(planner->sightings, sighting);
    const struct sighted_call *call = numbered(planner, sighting->call);

    if (!call || !sample->ended ||
        call->function != trace_function(planner->sightings->trace, sample->ended))
        return call;
    for (; call && (call->ending == CALL_LAPSED || call->ending == CALL_MAYBE_OPEN);
         call = numbered(planner, call->caller)) {
        /* Some of the time that the sample stands for may have been theirs. */
        const uint64_t over_at = MAX(call->start, MIN(sighting->time, sighting->to));

        planned(planner, call)->over_at = MIN(planned(planner, call)->over_at, over_at);
    }
    return call;
}

static void add_piece(const struct planner *planner, struct planned_call *call,
                      struct sampled_piece piece)
{
    struct sampled_piece *last =
        call->pieces.count ? &call->pieces.items[call->pieces.count - 1] : NULL;

    if (piece.from < piece.to) {
        /* Each reaches to the end of its run, until a later one comes. */
        if (last && last->to > planner->run_from && last->from < last->to) {
            last->to = MAX(last->from, MIN(last->to, piece.from));
            piece.from = last->to;
        } else {
            piece.from = MAX(planner->run_from, last ? last->to : 0);
        }
        piece.to = MAX(piece.from, planner->run_to);
    } else if (last && last->to > piece.from) {
        const struct sampled_piece rest = {piece.from, last->to, last->path, last->is_blocked,
                                           false};

        last->to = MAX(last->from, piece.from);
        *ARRAY_PUSH(&call->pieces) = piece;
        piece = rest;
    }
    *ARRAY_PUSH(&call->pieces) = piece;
}

static void take(struct planner *planner, const struct sighting *sighting)
{
    const struct sled_sample *sample = sighting_sample(planner->sightings, sighting);
    const struct sighted_call *innermost = pass_ended(planner, sighting);
    struct aligned_call room[MOST_ALIGNED], *const end = room + MOST_ALIGNED, *calls = end;
    bool is_anchored = false;

    if (!innermost)
        return;
    for (const struct sighted_call *call = innermost; call && calls > room;
         call = numbered(planner, call->caller))
        *--calls = (struct aligned_call){.call = call};
    sample_names_find(planner->names, planner->sightings->trace, sample, &planner->frames);

    const struct frame_run leaf = align(calls, (size_t)(end - calls), &planner->frames,
                                        sample->flags & SLED_SAMPLE_WHOLE, planner->functions);

    for (const struct aligned_call *at = calls; at < end; at++) {
        struct planned_call *call = planned(planner, at->call);

        is_anchored |= at->frame != 0;
        if (at->has_bridge && !call->has_bridge) {
            call->has_bridge = true;
            call->bridge = keep_path(planner, at->bridge, false);
        }
    }
    if (sighting->from < sighting->to || sample->kind == SLED_SAMPLE_WAKE)
        add_piece(planner, planned(planner, innermost),
                  (struct sampled_piece){
                      sighting->from, sighting->to, keep_path(planner, leaf, !is_anchored),
                      sample->kind == SLED_SAMPLE_BLOCKED, sample->kind == SLED_SAMPLE_WAKE});
}

static int by_track_and_end(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;

    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    return (a->sample > b->sample) - (a->sample < b->sample);
}

/* Takes from each sample what an earlier one covers. Returns where the run ends that starts at
   `first`, which has a length. */
static uint64_t find_run_end(struct sighting *first, const struct sighting *end)
{
    uint64_t to = first->to;

    for (struct sighting *at = first + 1; at < end && at->track == first->track; at++) {
        if (at->from == at->to)
            continue;
        if (at->from > to + RUN_SLACK_NS)
            break;
        at->from = MAX(at->from, to);
        to = at->to;
    }
    return to;
}

static size_t byte_of(const struct sample_plan *plan, uint64_t start)
{
    return start / 8 % sizeof plan->starts;
}

void sample_plan_add(struct sample_plan *plan, struct sightings *sightings,
                     struct sample_names *names, const struct functions *functions)
{
    struct planner planner = {plan, sightings, names, functions, .first_call = plan->calls.count};
    struct sighting *const all = sightings->all.items;

    if (!sightings->all.count)
        return;
    for (size_t i = 0; i < sightings->calls.count; i++) {
        const uint64_t start = sightings->calls.items[i].start;

        plan->starts[byte_of(plan, start)] |= (uint8_t)(1U << start % 8);
        *ARRAY_PUSH(&plan->calls) = (struct planned_call){.over_at = UINT64_MAX};
        keymap_put(&plan->calls_by_key, sightings->calls.items[i].key, (uint32_t)plan->calls.count);
    }
    qsort(all, sightings->all.count, sizeof *all, by_track_and_end);
    for (struct sighting *at = all; at < all + sightings->all.count; at++) {
        if (at > all && at->track != at[-1].track)
            planner.run_to = 0;
        if (at->from < at->to && at->to > planner.run_to) {
            planner.run_from = at->from = MAX(at->from, planner.run_to);
            planner.run_to = find_run_end(at, all + sightings->all.count);
        }
        take(&planner, at);
    }
    free(planner.frames.items);
}

void sample_plan_free(struct sample_plan *plan)
{
    for (size_t i = 0; i < plan->calls.count; i++)
        free(plan->calls.items[i].pieces.items);
    free(plan->calls.items);
    free(plan->functions.items);
    keymap_free(&plan->calls_by_key);
}

const struct planned_call *sample_plan_find(const struct sample_plan *plan,
                                            const struct track *track, const struct call *call)
{
    if (!(plan->starts[byte_of(plan, call->start)] & 1U << call->start % 8))
        return NULL;

    const uint32_t found = keymap_get(&plan->calls_by_key, sighting_key(track, call));

    return found ? &plan->calls.items[found - 1] : NULL;
}
