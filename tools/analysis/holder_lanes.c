/* Gives each call to the lanes of its thread whose windows it overlaps. */
#include "analysis/holder_lanes.h"

#include "replay/one_trace.h"

#include <stdlib.h>

struct painter {
    struct call_sink sink;
    struct holder_lanes *lanes;
    const struct functions *functions;
    struct period_index windows; /* by the address of a thread; their items are lanes */

    /* What the visitor below is about. A track's tag is how many calls it has open. */
    const struct track *track;
    const struct call *call; /* NULL for a gap */
    struct timeline_bar bar;
};

static void add_lanes(struct holder_lanes *lanes, struct holder_group *group,
                      const struct reasons *reasons)
{
    for (size_t i = 0; reasons && i < reasons->causes.count; i++) {
        const struct cause *cause = &reasons->causes.items[i];

        if (!cause->activity)
            continue;
        if (group->count < HOLDER_LANES_OF_OWNER && lanes->count < HOLDER_LANES_IN_ALL) {
            struct holder_lane *lane = xalloc_zeroed(1, sizeof *lane);

            *lane = (struct holder_lane){cause, .window = group->window};
            group->lanes[group->count++] = lane;
            lanes->count++;
        } else {
            group->left_out++;
        }
        for (size_t j = 0; j < cause->activity->parts.count; j++)
            add_lanes(lanes, group, cause->activity->parts.items[j].reasons);
    }
}

void holder_lanes_ask(struct holder_lanes *lanes, const void *owner, const struct trace *trace,
                      struct period window, const struct reasons *reasons)
{
    uint32_t found = keymap_get(&lanes->groups_by_owner, (uintptr_t)owner);

    if (!found) {
        *ARRAY_PUSH(&lanes->groups) = (struct holder_group){trace, .window = window};
        found = (uint32_t)lanes->groups.count;
        keymap_put(&lanes->groups_by_owner, (uintptr_t)owner, found);
    }
    add_lanes(lanes, &lanes->groups.items[found - 1], reasons);
}

static void paint_lane(void *context, void *item, struct period overlap)
{
    struct painter *painter = context;
    struct holder_lane *lane = item;
    const struct call *call = painter->call;

    lane->has_fibers |= painter->track->fiber != 0;
    if (call && !painter->bar.detail && timeline_wants_detail(call, period_length(lane->window)))
        painter->bar.detail = timeline_detail(&painter->lanes->details, call);
    painter->bar.start = overlap.start;
    painter->bar.end = overlap.end;
    timeline_add(&lane->timeline, &painter->bar, painter->track->tag + 1,
                 call && call->self < call->total);
}

static void paint(struct call_sink *sink, const struct track *track, const struct call *call,
                  struct timeline_bar bar)
{
    struct painter *painter = (struct painter *)sink;

    painter->track = track;
    painter->call = call;
    painter->bar = bar;
    period_group_visit(period_index_group(&painter->windows, (uintptr_t)track->thread),
                       (struct period){bar.start, bar.end}, paint_lane, painter);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    (void)sink, (void)call, (void)caller;
    track->tag++;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    track->tag--;
    paint(sink, track, call, timeline_bar_of(call, ((struct painter *)sink)->functions));
}

static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    paint(sink, track, NULL, timeline_bar_of_park(start, end, reason));
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    (void)call;
    paint(sink, track, NULL, timeline_bar_of_stretch(stretch));
}

static void draw_trace(struct holder_lanes *lanes, struct traces *traces, const struct trace *trace)
{
    struct painter painter = {{.enter = enter, .leave = leave, .park = park, .go_off = go_off},
                              lanes,
                              .functions = &traces->functions};

    for (size_t i = 0; i < lanes->groups.count; i++) {
        const struct holder_group *group = &lanes->groups.items[i];

        for (size_t j = 0; group->trace == trace && j < group->count; j++)
            period_index_add(&painter.windows, (uintptr_t)group->lanes[j]->cause->activity->thread,
                             group->window, group->lanes[j]);
    }
    period_index_finish(&painter.windows);
    if (painter.windows.all.count)
        one_trace_replay(traces, trace, &painter.sink);
    period_index_free(&painter.windows);
}

void holder_lanes_draw(struct holder_lanes *lanes, struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        draw_trace(lanes, traces, &traces->all[i]);
}

struct holder_group holder_lanes_of(const struct holder_lanes *lanes, const void *owner)
{
    const uint32_t found = keymap_get(&lanes->groups_by_owner, (uintptr_t)owner);

    return found ? lanes->groups.items[found - 1] : (struct holder_group){0};
}

void holder_lanes_free(struct holder_lanes *lanes)
{
    for (size_t i = 0; i < lanes->groups.count; i++) {
        for (size_t j = 0; j < lanes->groups.items[i].count; j++) {
            free(lanes->groups.items[i].lanes[j]->timeline.bars.items);
            free(lanes->groups.items[i].lanes[j]);
        }
    }
    free(lanes->groups.items);
    keymap_free(&lanes->groups_by_owner);
    string_pool_free(&lanes->details);
}
