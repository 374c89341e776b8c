/* An arrow must be written with the call that it leads to, so the requests are found beforehand. */
#include "output/flow_steps.h"

#include "analysis/requests.h"
#include "util/cli.h"

#include <stdlib.h>

static int by_track(const void *left, const void *right)
{
    const struct flow_step *a = left, *b = right;

    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->flow > b->flow) - (a->flow < b->flow);
}

static void add_steps(struct flow_steps *steps, const struct requests *requests, size_t index,
                      bool only_in_calls)
{
    const struct request *request = &requests->all.items[index];
    const struct request_piece *pieces = request_pieces(requests, request);
    const size_t first = steps->all.count;

    for (size_t i = 0; i < request->piece_count; i++)
        if (pieces[i].function != FUNCTION_UNKNOWN || !only_in_calls)
            *ARRAY_PUSH(&steps->all) =
                (struct flow_step){pieces[i].start,
                                   index + 1,
                                   requests->places.items[pieces[i].place].track,
                                   pieces[i].function,
                                   pieces[i].depth,
                                   .name = requests->kinds.items[request->kind].function};
    if (steps->all.count - first < 2)
        steps->all.count = first;
    else
        steps->all.items[first].is_first = steps->all.items[steps->all.count - 1].is_last = true;
}

void flow_steps_find(struct flow_steps *steps, struct traces *traces, bool only_in_calls)
{
    struct requests requests;

    *steps = (struct flow_steps){.has_replayed = requests_may_be_in(traces)};
    if (!steps->has_replayed)
        return;
    requests_find(&requests, traces,
                  &(struct request_query){
                      .filter = FILTER_KEEPING_ALL, .keeps_twins = true, .may_give_up = true});
    if (requests.are_too_many)
        cli_warn("the export has no arrows between the pieces of requests, since joining them "
                 "would take over %d GB; for arrows, give fewer traces or record for less time",
                 REQUEST_DEFAULT_GIB);
    for (size_t i = 0; i < requests.all.count; i++)
        add_steps(steps, &requests, i, only_in_calls);
    requests_free(&requests);
    if (steps->all.count)
        qsort(steps->all.items, steps->all.count, sizeof *steps->all.items, by_track);
    for (size_t i = 0; i < steps->all.count; i++)
        if (!i || steps->all.items[i].track != steps->all.items[i - 1].track)
            keymap_put(&steps->next, steps->all.items[i].track, (uint32_t)i + 1);
}

void flow_steps_replay(const struct flow_steps *steps, struct traces *traces,
                       struct call_sink *sink)
{
    (steps->has_replayed ? traces_replay_again : traces_replay)(traces, sink);
}

const struct flow_step *flow_steps_take(struct flow_steps *steps, const struct track *track,
                                        uint64_t time, const struct call *entered)
{
    const uint32_t next = steps->next.count ? keymap_get(&steps->next, track->number) : 0;
    const struct flow_step *step = next ? &steps->all.items[next - 1] : NULL;

    if (!step || step->time > time ||
        (step->time == time &&
         !(entered && entered->function == step->function && entered->depth == step->depth)))
        return NULL;
    if (next < steps->all.count && step[1].track == step->track)
        keymap_put(&steps->next, step->track, next + 1);
    else
        keymap_remove(&steps->next, step->track);
    return step;
}

void flow_steps_free(struct flow_steps *steps)
{
    free(steps->all.items);
    keymap_free(&steps->next);
}
