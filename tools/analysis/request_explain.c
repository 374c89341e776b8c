/* Each piece is a window on its track. The time between two events goes to the path that was open,
   in each window that has it, so a piece need not begin or end with a call. */
#include "analysis/request_explain.h"

#include "analysis/request_stalls.h"
#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

struct window {
    struct piece_story *story;
    uint32_t track;
    ARRAY(uint32_t) path; /* the nodes of the open calls from its own on, as far as worked out */
    struct keymap parts;  /* from a node to an index, plus 1 */
    struct window *next;  /* among those that are open, or that wait for one call's values */
};

struct watched_frame {
    uint32_t function;
    bool is_on_path; /* of --through */
    struct window *waiting;
};

struct watched_track {
    struct window *unopened, *end, *open;
    ARRAY(struct watched_frame) frames;
    ARRAY(uint32_t)
    traced; /* by a piece's depth: an index in `frames`, which has sampled calls too */
    uint64_t now;
};

struct explainer {
    struct call_sink sink;
    struct request_stories *stories;
    struct functions *functions;
    const struct filter *filter;  /* for the paths alone */
    ARRAY(struct window) windows; /* by track and start */
    ARRAY(struct watched_track) tracks;
    struct keymap tracks_by_number; /* to an index, plus 1 */
};

static struct watched_track *watched(const struct explainer *explainer, const struct track *track)
{
    const uint32_t found = keymap_get(&explainer->tracks_by_number, track->number);

    return found ? &explainer->tracks.items[found - 1] : NULL;
}

/* The index of the piece's own call among the frames, or their count if it is not open. */
static size_t own_frame(const struct watched_track *track, const struct request_piece *piece)
{
    return piece->depth < track->traced.count ? track->traced.items[piece->depth]
                                              : track->frames.count;
}

static void add_part(struct window *window, uint32_t node)
{
    if (keymap_get(&window->parts, node))
        return;
    *ARRAY_PUSH(&window->story->parts) = (struct piece_part){.path = node};
    keymap_put(&window->parts, node, (uint32_t)window->story->parts.count);
}

/* NULL if no call is open in it, or its path is left out. Its outermost call is never hidden. */
static struct piece_part *open_part(struct explainer *explainer, const struct watched_track *track,
                                    struct window *window)
{
    struct path_tree *paths = &explainer->stories->paths;
    struct piece_story *story = window->story;
    const size_t first = own_frame(track, story->piece);

    for (size_t depth; (depth = first + window->path.count) < track->frames.count;) {
        const uint32_t parent = window->path.count ? window->path.items[window->path.count - 1] : 0;
        const uint32_t function = track->frames.items[depth].function;
        const uint32_t node = parent && filter_hides(explainer->filter, function)
                                  ? parent
                                  : path_tree_find(paths, parent, function);

        *ARRAY_PUSH(&window->path) = node ? node : path_tree_add(paths, parent, function);
    }
    if (!window->path.count || !track->frames.items[track->frames.count - 1].is_on_path)
        return NULL;

    const uint32_t node = window->path.items[window->path.count - 1];

    story->outer_calls = (uint32_t)first;
    /* Reasons are traced to a part through those of its callers, which may have no time. */
    for (size_t i = 0; explainer->filter->through && !keymap_get(&window->parts, node); i++)
        add_part(window, window->path.items[i]);
    add_part(window, node);
    return &story->parts.items[keymap_get(&window->parts, node) - 1];
}

static uint64_t overlap(const struct window *window, uint64_t start, uint64_t end)
{
    const struct request_piece *piece = window->story->piece;

    return MAX(MIN(end, piece->end), MAX(start, piece->start)) - MAX(start, piece->start);
}

static void open_windows(struct watched_track *track, uint64_t now)
{
    for (; track->unopened < track->end && track->unopened->story->piece->start <= now;
         track->unopened++) {
        track->unopened->next = track->open;
        track->open = track->unopened;
    }
}

static void pass_time(struct explainer *explainer, struct watched_track *track, uint64_t now)
{
    open_windows(track, now);
    for (struct window *window = track->open; window; window = window->next) {
        const uint64_t ns = overlap(window, track->now, now);
        struct piece_part *part = ns ? open_part(explainer, track, window) : NULL;

        if (part)
            part->self += ns;
    }
    track->now = MAX(track->now, now);
}

static struct value_list *values_of(const struct track *track, const struct call *call)
{
    struct value_list values;

    return call_values_list(&values, track->trace, call, SLED_USE_SHOWN | SLED_USE_FOLLOWED)
               ? value_list_keep(&values)
               : NULL;
}

static void count_call(const struct explainer *explainer, struct piece_story *story,
                       struct piece_part *part, const struct track *track, const struct call *call,
                       uint64_t ns)
{
    part->marks |= (call_lasting_marks(call) & (uint32_t)MARKS_OF_MERGED_CALLS) |
                   call_function_marks(explainer->functions, call);
    if (call->origin & CALL_SAMPLED)
        keymap_put(&story->sampled_paths, part->path, 1);
    else
        part->calls++;
    if (ns <= part->longest)
        return;
    free(part->values);
    part->longest = ns;
    part->values = values_of(track, call);
    part->marks = (part->marks & ~(uint32_t)MARK_UNSAMPLED) | (call_marks(call) & MARK_UNSAMPLED);
}

/* The calls that a window ends in are still open, and only its own is waited for. */
static void close_windows(struct watched_track *track)
{
    for (struct window **link = &track->open, *window; (window = *link);) {
        const struct request_piece *piece = window->story->piece;

        if (piece->end >= track->now) {
            link = &window->next;
            continue;
        }
        *link = window->next;

        const size_t own = own_frame(track, piece);

        if (own < track->frames.count && track->frames.items[own].function == piece->function) {
            window->next = track->frames.items[own].waiting;
            track->frames.items[own].waiting = window;
        }
    }
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct explainer *explainer = (struct explainer *)sink;
    struct watched_track *own = watched(explainer, track);

    (void)caller;
    if (!own)
        return;
    pass_time(explainer, own, call->start);
    close_windows(own);
    if (!(call->origin & CALL_SAMPLED))
        *ARRAY_PUSH(&own->traced) = (uint32_t)own->frames.count;

    const bool is_on_path =
        (own->frames.count && own->frames.items[own->frames.count - 1].is_on_path) ||
        filter_opens_path(explainer->filter, call->function);

    *ARRAY_PUSH(&own->frames) = (struct watched_frame){call->function, is_on_path, NULL};
}

static void take_values(struct window *window, const struct track *track, const struct call *call)
{
    const struct request_piece *piece = window->story->piece;

    if (!window->story->values && piece->function == call->function && call->start <= piece->end &&
        (call->end > piece->start || piece->start == piece->end))
        window->story->values = values_of(track, call);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct explainer *explainer = (struct explainer *)sink;
    struct watched_track *own = watched(explainer, track);

    if (!own)
        return;
    pass_time(explainer, own, call->end);
    for (struct window *window = own->open; window; window = window->next) {
        const uint64_t ns = overlap(window, call->start, call->end);
        const size_t first = own_frame(own, window->story->piece), left = own->frames.count - 1;
        struct piece_part *part = ns ? open_part(explainer, own, window) : NULL;

        window->story->has_libcalls |= part && call_libcall(call);
        if (part && (first == left || !filter_hides(explainer->filter, call->function)))
            count_call(explainer, window->story, part, track, call, ns);
        if (first == left)
            take_values(window, track, call);
        window->path.count = MIN(window->path.count, MAX(left, first) - first);
    }
    for (struct window *at = own->frames.items[--own->frames.count].waiting; at; at = at->next)
        take_values(at, track, call);
    own->traced.count -= !(call->origin & CALL_SAMPLED);
    close_windows(own);
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct explainer *explainer = (struct explainer *)sink;
    struct watched_track *own = watched(explainer, track);

    (void)call;
    if (!own)
        return;
    open_windows(own, stretch->end);
    for (struct window *window = own->open; window; window = window->next) {
        const uint64_t ns = overlap(window, stretch->start, stretch->end);
        struct piece_part *part = ns ? open_part(explainer, own, window) : NULL;

        off_time_add(&window->story->off, off_time_of(stretch->state, ns));
        if (part)
            off_time_add(&part->off, off_time_of(stretch->state, ns));
    }
}

static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    struct explainer *explainer = (struct explainer *)sink;
    struct watched_track *own = watched(explainer, track);

    if (!own)
        return;
    pass_time(explainer, own, start);
    open_windows(own, end);
    for (struct window *window = own->open; window; window = window->next)
        *(reason == WAIT_PARKED ? &window->story->parked : &window->story->stalled) +=
            overlap(window, own->now, end);
    own->now = MAX(own->now, end);
}

/* Threads must take the same turns as before, for fibers to get the same numbers. */
static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    (void)sink, (void)annotation;
}

static int heaviest_piece_first(const void *left, const void *right)
{
    const struct piece_story *a = left, *b = right;
    const uint64_t first = a->queued + a->piece->end - a->piece->start;
    const uint64_t second = b->queued + b->piece->end - b->piece->start;

    return first != second ? (first > second ? -1 : 1)
                           : (a->piece > b->piece) - (a->piece < b->piece);
}

static int earliest_piece_first(const void *left, const void *right)
{
    const struct piece_story *a = left, *b = right;

    return (a->piece > b->piece) - (a->piece < b->piece);
}

static struct request_story outline(const struct requests *requests, const struct request *request,
                                    size_t most_pieces)
{
    const struct request_piece *pieces = request_pieces(requests, request);
    struct request_story story = {.request = request,
                                  .stalled = request_stalled(requests, request)};
    uint64_t reached = request->start;

    for (const struct request_piece *piece = pieces; piece < pieces + request->piece_count;
         piece++) {
        *ARRAY_PUSH(&story.pieces) = (struct piece_story){
            piece, .queued = MAX(piece->start, reached) - reached,
            .queued_stalled = request_stalled_before(requests, request, (size_t)(piece - pieces),
                                                     (struct period){reached, piece->start})};
        reached = MAX(reached, piece->end);
    }
    story.queued_after = request->end - reached;
    story.stalled_after = request_stalled_before(requests, request, request->piece_count,
                                                 (struct period){reached, request->end});
    if (story.pieces.count > most_pieces) {
        qsort(story.pieces.items, story.pieces.count, sizeof *story.pieces.items,
              heaviest_piece_first);
        story.pieces.count = most_pieces;
        qsort(story.pieces.items, most_pieces, sizeof *story.pieces.items, earliest_piece_first);
    }
    return story;
}

static int by_track(const void *left, const void *right)
{
    const struct window *a = left, *b = right;
    const uint64_t first = a->story->piece->start, second = b->story->piece->start;

    return a->track != b->track ? (a->track < b->track ? -1 : 1)
                                : (first > second) - (first < second);
}

static void watch_tracks(struct explainer *explainer)
{
    struct window *windows = explainer->windows.items;

    qsort(windows, explainer->windows.count, sizeof *windows, by_track);
    for (size_t i = 0; i < explainer->windows.count; i++) {
        if (!i || windows[i].track != windows[i - 1].track) {
            *ARRAY_PUSH(&explainer->tracks) = (struct watched_track){.unopened = &windows[i]};
            keymap_put(&explainer->tracks_by_number, windows[i].track,
                       (uint32_t)explainer->tracks.count);
        }
        explainer->tracks.items[explainer->tracks.count - 1].end = &windows[i + 1];
    }
}

static int heaviest_part_first(const void *left, const void *right)
{
    const struct piece_part *a = left, *b = right;

    return a->self != b->self ? (a->self > b->self ? -1 : 1)
                              : (a->path > b->path) - (a->path < b->path);
}

static void finish(struct explainer *explainer)
{
    for (size_t i = 0; i < explainer->windows.count; i++) {
        struct window *window = &explainer->windows.items[i];
        struct piece_story *story = window->story;

        if (story->parts.count)
            qsort(story->parts.items, story->parts.count, sizeof *story->parts.items,
                  heaviest_part_first);
        free(window->path.items);
        keymap_free(&window->parts);
    }
    for (size_t i = 0; i < explainer->tracks.count; i++) {
        free(explainer->tracks.items[i].frames.items);
        free(explainer->tracks.items[i].traced.items);
    }
    free(explainer->windows.items);
    free(explainer->tracks.items);
    keymap_free(&explainer->tracks_by_number);
}

void requests_explain(struct request_stories *stories, const struct requests *requests,
                      struct traces *traces, size_t most, size_t most_pieces)
{
    struct explainer explainer = {
        {.enter = enter, .leave = leave, .annotate = annotate, .park = park, .go_off = go_off},
        stories,
        .functions = &traces->functions,
        .filter = &traces->asked};

    *stories = (struct request_stories){0};
    path_tree_init(&stories->paths, sizeof(struct path_link));
    activities_init(&stories->activities);
    for (size_t i = 0; i < MIN(most, requests->all.count); i++) {
        const struct request_story story = outline(requests, &requests->all.items[i], most_pieces);

        *ARRAY_PUSH(&stories->all) = story;
        for (size_t j = 0; j < story.pieces.count; j++)
            *ARRAY_PUSH(&explainer.windows) = (struct window){
                &story.pieces.items[j],
                .track = requests->places.items[story.pieces.items[j].piece->place].track};
    }
    if (!explainer.windows.count)
        return;
    watch_tracks(&explainer);
    traces_replay_again(traces, &explainer.sink);
    finish(&explainer);
}

void request_stories_free(struct request_stories *stories)
{
    for (size_t i = 0; i < stories->all.count; i++) {
        const struct request_story *story = &stories->all.items[i];

        for (size_t j = 0; j < story->pieces.count; j++) {
            struct piece_story *piece = &story->pieces.items[j];

            for (size_t k = 0; k < piece->parts.count; k++) {
                free(piece->parts.items[k].values);
                reasons_free(piece->parts.items[k].reasons);
            }
            free(piece->parts.items);
            free(piece->values);
            keymap_free(&piece->sampled_paths);
        }
        free(story->pieces.items);
    }
    free(stories->all.items);
    activities_free(&stories->activities);
    path_tree_free(&stories->paths);
}
