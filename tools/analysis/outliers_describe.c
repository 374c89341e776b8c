/* Outliers nest. A call is summed only into the innermost that is open, and each hands its sums on
   to the next as it ends, so that the cost of a call does not grow with their number. */
#include "analysis/outliers_describe.h"

#include "analysis/slow_sums.h"
#include "analysis/slowest_explain.h"
#include "replay/value_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_PARTS 10
#define MOST_WAITS 3
#define MOST_WAIT_LEVELS 200

/* In the key of a step of a path. */
#define KEY_SAMPLED (1U << 31)

struct frame {
    uint32_t key;  /* a function, perhaps with KEY_SAMPLED */
    uint32_t path; /* 0 until it is needed */
};

struct open_outlier {
    struct outlier *outlier;
    struct slow_sums by_function;
    struct slow_sums by_path; /* only of the calls that waited, or called a library */
};

/* A track that has open calls. The track's tag is its index, plus 1. */
struct stack {
    ARRAY(struct frame) frames;
    ARRAY(struct open_outlier) open; /* the outermost first */
};

struct describer {
    struct call_sink sink;
    struct outliers *outliers;
    const struct functions *functions;
    ARRAY(struct stack) stacks;
    ARRAY(uint32_t) spare_tags;
    struct path_tree paths; /* bare links, from the outermost call of a track */
};

static struct stack *stack_of(struct describer *describer, struct track *track)
{
    if (!track->tag && describer->spare_tags.count) {
        track->tag = describer->spare_tags.items[--describer->spare_tags.count];
    } else if (!track->tag) {
        *ARRAY_PUSH(&describer->stacks) = (struct stack){0};
        track->tag = (uint32_t)describer->stacks.count;
    }
    return &describer->stacks.items[track->tag - 1];
}

static struct outlier *find_outlier(const struct outliers *outliers, const struct track *track,
                                    const struct call *call)
{
    struct outlier_set *set =
        call->function < outliers->set_count ? outliers->sets[call->function] : NULL;

    for (uint32_t i = 0; set && i < set->count; i++) {
        struct outlier *outlier = &set->slowest[i];

        if (outlier->call.start == call->start && outlier->trace == track->trace &&
            outlier->fiber == track->fiber && (track->fiber || outlier->thread == track->thread) &&
            !outlier->is_described && !(call->origin & CALL_SAMPLED))
            return outlier;
    }
    return NULL;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct describer *describer = (struct describer *)sink;
    struct stack *stack = stack_of(describer, track);
    struct outlier *outlier = find_outlier(describer->outliers, track, call);

    (void)caller;
    if (outlier) {
        outlier->is_described = true;
        outlier->depth = (uint32_t)stack->frames.count;
        for (uint32_t i = 0; i < MIN(outlier->depth, OUTLIER_MOST_CALLERS); i++)
            outlier->callers[i] = stack->frames.items[outlier->depth - 1 - i].key & ~KEY_SAMPLED;
        *ARRAY_PUSH(&stack->open) = (struct open_outlier){.outlier = outlier};
    }
    *ARRAY_PUSH(&stack->frames) =
        (struct frame){call->function | (call->origin & CALL_SAMPLED ? KEY_SAMPLED : 0), 0};
}

static uint32_t innermost_path(struct describer *describer, struct stack *stack)
{
    struct frame *const first = stack->frames.items, *const last = first + stack->frames.count - 1;
    struct frame *frame = last;

    while (frame != first && !frame->path)
        frame--;
    for (; frame <= last; frame++)
        frame->path =
            path_tree_reach(&describer->paths, frame == first ? 0 : frame[-1].path, frame->key);
    return last->path;
}

/* Adds a bar, which has `depth` calls around it, to the timelines of the open outliers. */
static void draw(const struct stack *stack, size_t depth, struct timeline_bar bar, bool has_callees)
{
    for (size_t i = stack->open.count; i--;) {
        struct outlier *outlier = stack->open.items[i].outlier;

        /* A call just below the last level tells each of the outer ones in turn. */
        if (!timeline_add(&outlier->timeline, &bar, depth - outlier->depth, has_callees))
            return;
    }
}

static void hand_on(const struct slow_sums *from, struct slow_sums *to)
{
    for (size_t i = 0; i < from->parts.count; i++)
        slow_part_add(slow_sums_part(to, from->parts.items[i].path), &from->parts.items[i]);
}

static int most_self_first(const void *left, const void *right)
{
    const struct slow_part *a = left, *b = right;

    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    return (a->path > b->path) - (a->path < b->path);
}

static void sort_sums(struct slow_sums *sums)
{
    if (sums->parts.count)
        qsort(sums->parts.items, sums->parts.count, sizeof *sums->parts.items, most_self_first);
}

static void keep_parts(struct outlier *outlier, struct slow_sums *sums)
{
    sort_sums(sums);
    for (size_t i = 0; i < sums->parts.count; i++) {
        if (i < MOST_PARTS) {
            *ARRAY_PUSH(&outlier->parts) = sums->parts.items[i];
        } else {
            slow_part_add(&outlier->rest, &sums->parts.items[i]);
            outlier->rest_count++;
        }
    }
}

/* Lists the steps from the end of `path` to `root`. Returns 0 if it is idle, or too long. */
static size_t list_steps(const struct describer *describer, uint32_t path, uint32_t root,
                         uint32_t keys[MOST_WAIT_LEVELS])
{
    const struct path_link *links = describer->paths.nodes;

    for (size_t count = 0; count < MOST_WAIT_LEVELS; path = links[path].parent) {
        keys[count++] = links[path].key;
        if (path == root)
            return count;
        if (describer->functions->all.items[links[path].key & ~KEY_SAMPLED].idle)
            break;
    }
    return 0;
}

/* Gives a wait the path that `slowest` would. Each of its callers gets a part with no time. */
static void add_wait(struct slowest *waits, struct slow_call *slow, struct slow_sums *sums,
                     const uint32_t *keys, size_t count, const struct slow_part *wait)
{
    uint32_t path = 0;

    while (count--) {
        path = path_tree_reach(&waits->paths, path, keys[count] & ~KEY_SAMPLED);
        slow_sums_part(sums, path);
        if (keys[count] & KEY_SAMPLED)
            keymap_put(&slow->sampled_paths, path, 1);
    }
    slow_part_add(slow_sums_part(sums, path), wait);
    slow_sums_part(sums, path)->weight = wait->self;
    slow->ranked++;
}

static void keep_waits(struct describer *describer, struct open_outlier *open, uint32_t root)
{
    struct outlier *outlier = open->outlier;
    struct slowest *waits = &describer->outliers->waits;
    struct slow_call slow = {.call = outlier->call,
                             .trace = outlier->trace,
                             .thread = outlier->thread,
                             .fiber = outlier->fiber,
                             .has_waits = true};
    struct slow_sums kept = {0};
    uint32_t keys[MOST_WAIT_LEVELS];

    sort_sums(&open->by_path);
    for (size_t i = 0; i < open->by_path.parts.count && slow.ranked < MOST_WAITS; i++) {
        const struct slow_part *wait = &open->by_path.parts.items[i];

        if (!doubt_is_material(wait->self, outlier->call.total - outlier->idle))
            break;

        const size_t count = list_steps(describer, wait->path, root, keys);

        if (count)
            add_wait(waits, &slow, &kept, keys, count, wait);
    }
    sort_sums(&kept);
    for (size_t i = 0; i < kept.parts.count; i++)
        *ARRAY_PUSH(&slow.parts) = kept.parts.items[i];
    slow_sums_free(&kept);
    if (!slow.ranked)
        return;
    *ARRAY_PUSH(&waits->calls) = slow;
    outlier->waits = (uint32_t)waits->calls.count;
}

static const char *keep_values(struct outliers *outliers, const struct track *track,
                               const struct call *call)
{
    struct value_list list;

    if (!call_values_list(&list, track->trace, call, SLED_USE_SHOWN))
        return NULL;

    char *text = value_list_spelling(&list);
    const char *kept = string_pool_add(&outliers->texts, text, strlen(text));

    free(text);
    return kept;
}

static void end_outlier(struct describer *describer, struct stack *stack, const struct track *track,
                        const struct call *call)
{
    struct open_outlier *open = &stack->open.items[--stack->open.count];
    struct outlier *outlier = open->outlier;

    if (stack->open.count) {
        hand_on(&open->by_function, &open[-1].by_function);
        hand_on(&open->by_path, &open[-1].by_path);
    }
    /* Else this was a call of no length, just before the one that is wanted. */
    outlier->is_described = call->end >= outlier->call.end;
    if (outlier->is_described) {
        outlier->detail = timeline_detail(&describer->outliers->texts, call);
        outlier->values = keep_values(describer->outliers, track, call);
        keep_parts(outlier, &open->by_function);
        keep_waits(describer, open, stack->frames.items[outlier->depth].path);
    } else {
        outlier->timeline.bars.count = 0;
    }
    slow_sums_free(&open->by_function);
    slow_sums_free(&open->by_path);
}

static void add_call(struct describer *describer, struct stack *stack, const struct track *track,
                     const struct call *call)
{
    struct open_outlier *open = &stack->open.items[stack->open.count - 1];
    const size_t depth = stack->frames.count - 1;
    struct timeline_bar bar = timeline_bar_of(call, describer->functions);

    slow_sums_add_call(&open->by_function, call->function, call, describer->functions);
    if ((call_libcall(call) || call_self_off(call).waiting) && trace_has_waits(track->trace))
        slow_sums_add_call(&open->by_path, innermost_path(describer, stack), call,
                           describer->functions);
    if (timeline_wants_detail(call, open->outlier->call.total))
        bar.detail = timeline_detail(&describer->outliers->texts, call);
    if (depth == open->outlier->depth)
        end_outlier(describer, stack, track, call);
    draw(stack, depth, bar, call->self < call->total);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct describer *describer = (struct describer *)sink;
    struct stack *stack = stack_of(describer, track);

    if (stack->open.count)
        add_call(describer, stack, track, call);
    if (--stack->frames.count)
        return;
    *ARRAY_PUSH(&describer->spare_tags) = track->tag;
    track->tag = 0;
}

static void draw_gap(struct call_sink *sink, const struct track *track, struct timeline_bar bar)
{
    if (!track->tag)
        return;

    const struct stack *stack = &((struct describer *)sink)->stacks.items[track->tag - 1];

    draw(stack, stack->frames.count, bar, false);
}

static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    draw_gap(sink, track, timeline_bar_of_park(start, end, reason));
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    (void)call;
    if (trace_has_waits(track->trace))
        draw_gap(sink, track, timeline_bar_of_stretch(stretch));
}

void outliers_describe(struct outliers *outliers)
{
    struct describer describer = {{.enter = enter,
                                   .leave = leave,
                                   .add_path = call_sink_skip_path,
                                   .park = park,
                                   .go_off = go_off,
                                   .needs_idle_calls = true},
                                  outliers,
                                  .functions = &outliers->traces->functions};

    if (!outliers->chosen.count)
        return;
    path_tree_init(&describer.paths, sizeof(struct path_link));
    traces_replay_again(outliers->traces, &describer.sink);
    for (size_t i = 0; i < describer.stacks.count; i++) {
        free(describer.stacks.items[i].frames.items);
        free(describer.stacks.items[i].open.items);
    }
    free(describer.stacks.items);
    free(describer.spare_tags.items);
    path_tree_free(&describer.paths);
    if (outliers->waits.calls.count)
        slowest_explain(&outliers->waits, outliers->traces, MOST_WAITS);
}
