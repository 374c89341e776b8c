/* Each piece is handed to slowest_explain as a slow call, so that both commands blame alike. */
#include "analysis/request_reasons.h"

#include "analysis/slowest_explain.h"

#include <stdlib.h>

static struct slow_call call_of(const struct requests *requests, const struct piece_story *story)
{
    const struct request_place *place = &requests->places.items[story->piece->place];
    struct slow_call slow = {.call = {.start = story->piece->start, .end = story->piece->end},
                             .trace = place->trace,
                             .thread = place->thread,
                             .ranked = story->parts.count,
                             .fiber = place->fiber,
                             .outer_calls = story->outer_calls,
                             .has_waits = true};

    for (const struct piece_part *part = story->parts.items;
         part < story->parts.items + story->parts.count; part++)
        *ARRAY_PUSH(&slow.parts) =
            (struct slow_part){.path = part->path, .self = part->self, .weight = part->self};
    return slow;
}

void request_reasons_find(struct request_stories *stories, const struct requests *requests,
                          struct traces *traces)
{
    struct slowest slowest = {.paths = stories->paths, .activities = stories->activities};
    ARRAY(struct piece_story *) owners = {0};

    for (size_t i = 0; i < stories->all.count; i++) {
        for (size_t j = 0; j < stories->all.items[i].pieces.count; j++) {
            struct piece_story *story = &stories->all.items[i].pieces.items[j];

            if (!story->has_libcalls)
                continue;
            *ARRAY_PUSH(&slowest.calls) = call_of(requests, story);
            *ARRAY_PUSH(&owners) = story;
        }
    }
    if (owners.count)
        slowest_explain(&slowest, traces, SIZE_MAX);
    for (size_t i = 0; i < owners.count; i++) {
        struct slow_call *slow = &slowest.calls.items[i];

        for (size_t j = 0; j < slow->parts.count; j++)
            owners.items[i]->parts.items[j].reasons = slow->parts.items[j].reasons;
        free(slow->parts.items);
    }
    stories->activities = slowest.activities;
    free(slowest.calls.items);
    free(owners.items);
}
