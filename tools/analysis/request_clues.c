/* Keeps a copy of each track's open calls, since an annotation does not say which call it is in. */
#include "analysis/request_clues.h"

#include "replay/annotation.h"
#include "replay/call_marks.h"
#include "util/cli.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How many levels of awaiting coroutines get the pieces of one that is awaited. */
#define MOST_AWAITERS 16
/* How far back among a call's edges one of the same name is sought. */
#define NEAREST_EDGES 8

/* The most that each comes to take, in sorting and joining too. */
enum {
    SORTING_BYTES = 2 * sizeof(void *),
    INDEX_BYTES = 48,
    CALL_BYTES = sizeof(struct call_clue) + sizeof(struct request_piece) + sizeof(struct request) +
                 SORTING_BYTES,
    EDGE_BYTES = sizeof(struct span_edge) + sizeof(struct request_piece),
    SPAN_BYTES = sizeof(struct span_clue) + sizeof(struct request) + SORTING_BYTES,
};

struct open_frame {
    uint32_t function;
    uint32_t latest_edge;
    uint32_t within;                /* the nearest coroutine among its callers, or 0 */
    uint32_t resumed;               /* the coroutine of its latest callee, or 0 */
    uint64_t resumed_at;            /* when that callee began */
    bool is_on_path, leads_to_path; /* of --through */
};

struct open_track {
    ARRAY(struct open_frame) frames;
    uint32_t latest_edge; /* outside any call */
    uint32_t place;       /* the latest: an index, plus 1 */
};

struct gatherer {
    struct call_sink sink;
    struct request_clues *clues;
    struct requests *requests;
    struct traces *traces;
    const struct request_query *query;
    uint64_t bytes_left;
    ARRAY(struct open_track) tracks; /* by number */
    /* These four give an index, plus 1. */
    struct keymap places, forms, texts, open_spans;
    struct keymap awaiters; /* from a coroutine to another */
};

static uint32_t checked_index(size_t count)
{
    if (count >= UINT32_MAX)
        cli_fail("there are too many requests; record a shorter trace");
    return (uint32_t)count;
}

static void spend(struct gatherer *gatherer, uint64_t bytes)
{
    gatherer->requests->are_too_many |= bytes > gatherer->bytes_left;
    gatherer->bytes_left -= MIN(bytes, gatherer->bytes_left);
    if (gatherer->requests->are_too_many && !gatherer->query->may_give_up)
        cli_fail("there are too many requests for the memory allowed, which is %d GB unless you "
                 "give 'sledtrace requests --memory=SIZE'; raise that, give fewer traces, or "
                 "record for less time",
                 REQUEST_DEFAULT_GIB);
}

static void add_call(struct gatherer *gatherer, struct call_clue clue)
{
    spend(gatherer, CALL_BYTES);
    *ARRAY_PUSH(&gatherer->clues->calls) = clue;
}

static struct open_track *open_track(struct gatherer *gatherer, const struct track *track)
{
    while (gatherer->tracks.count <= track->number)
        *ARRAY_PUSH(&gatherer->tracks) = (struct open_track){0};
    return &gatherer->tracks.items[track->number];
}

static uint32_t place_of(struct gatherer *gatherer, const struct track *track)
{
    struct requests *requests = gatherer->requests;
    struct open_track *open = open_track(gatherer, track);
    const uint64_t key = keymap_pair(track->number, track->thread->id.thread);

    if (!open->place || requests->places.items[open->place - 1].thread != track->thread)
        open->place = keymap_get(&gatherer->places, key);
    if (!open->place) {
        *ARRAY_PUSH(&requests->places) =
            (struct request_place){track->trace, track->thread, track->number, track->fiber};
        open->place = checked_index(requests->places.count);
        keymap_put(&gatherer->places, key, open->place);
    }
    return open->place - 1;
}

static uint32_t index_of(const struct gatherer *gatherer, const struct trace *trace)
{
    return (uint32_t)(trace - gatherer->traces->all);
}

static uint32_t form_of(struct gatherer *gatherer, const struct call_value *value)
{
    const uint64_t key = (uintptr_t)value->recipe;

    if (!keymap_get(&gatherer->forms, key)) {
        *ARRAY_PUSH(&gatherer->requests->forms) = *value;
        keymap_put(&gatherer->forms, key, (uint32_t)gatherer->requests->forms.count);
    }
    return keymap_get(&gatherer->forms, key) - 1;
}

static uint32_t text_of(struct gatherer *gatherer, const struct call_value *value)
{
    struct requests *requests = gatherer->requests;
    uint64_t key = keymap_digest(0, value->text, value->word);

    for (uint32_t found; (found = keymap_get(&gatherer->texts, key)); key++)
        if (requests->texts.items[found - 1].length == value->word &&
            memcmp(requests->texts.items[found - 1].bytes, value->text, value->word) == 0)
            return found - 1;
    spend(gatherer, value->word + sizeof(struct request_text) + INDEX_BYTES);
    *ARRAY_PUSH(&requests->texts) = (struct request_text){
        string_pool_add(&requests->strings, value->text, value->word), value->word};
    keymap_put(&gatherer->texts, key, checked_index(requests->texts.count));
    return (uint32_t)requests->texts.count - 1;
}

/* For a call whose frame has just left its track. */
static struct request_piece piece_of(struct gatherer *gatherer, const struct track *track,
                                     const struct call *call)
{
    const struct open_track *open = open_track(gatherer, track);
    const bool leads_to_path = open->frames.items[open->frames.count].leads_to_path;
    struct value_tests *tests = gatherer->query->tests;
    const bool is_wanted = !tests || value_tests_pass(tests, track->trace, call);

    return (struct request_piece){call->start,
                                  call->end,
                                  place_of(gatherer, track),
                                  call->function,
                                  call->depth,
                                  call_lasting_marks(call) | (is_wanted ? PIECE_MARK_WANTED : 0) |
                                      (leads_to_path ? PIECE_MARK_ON_PATH : 0),
                                  ending_is_late(call->ending) ? call->disputed : 0};
}

static void add_followed(struct gatherer *gatherer, const struct track *track,
                         const struct call *call)
{
    struct value_list values;

    call_values_list(&values, track->trace, call, SLED_USE_FOLLOWED);
    for (const struct call_value *value = values.items; value < values.items + values.count;
         value++) {
        const bool is_text = value->recipe->form == SLED_FORM_TEXT;

        /* Texts that were cut short may differ in the rest. */
        if (value->state != VALUE_WHOLE || (value->recipe->form == SLED_FORM_HEX && !value->word)) {
            gatherer->requests->unnamed_calls += call_is_counted(call);
            continue;
        }
        add_call(gatherer,
                 (struct call_clue){piece_of(gatherer, track, call),
                                    is_text ? text_of(gatherer, value) : value->word,
                                    index_of(gatherer, track->trace), form_of(gatherer, value),
                                    .sort = is_text ? CLUE_TEXT : CLUE_NUMBER});
    }
}

static void add_resumption(struct gatherer *gatherer, const struct track *track,
                           const struct call *call, const struct open_frame *frame)
{
    struct call_clue clue = {piece_of(gatherer, track, call), call->coroutine,
                             index_of(gatherer, track->trace), .sort = CLUE_COROUTINE,
                             .coroutine = call->piece};

    if (call->piece & PIECE_BY_PARENT && call->parent)
        keymap_put(&gatherer->awaiters, call->coroutine, call->parent);
    piece_end_early(&clue.piece);
    /* It was suspended, or over, once it had handed the thread to another coroutine. */
    if (frame->resumed && frame->resumed != call->coroutine &&
        (call->ending == CALL_TAIL || frame->resumed == call->parent))
        clue.piece.end = MIN(clue.piece.end, frame->resumed_at);
    if (!(call->piece & PIECE_CLEANS_UP))
        add_call(gatherer, clue);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct gatherer *gatherer = (struct gatherer *)sink;
    struct open_track *open = open_track(gatherer, track);
    struct open_frame *frame = ARRAY_PUSH(&open->frames);

    *frame = (struct open_frame){.function = call->function};
    if (gatherer->query->filter.through)
        frame->leads_to_path = frame->is_on_path =
            (open->frames.count > 1 && frame[-1].is_on_path) ||
            filter_opens_path(&gatherer->query->filter, call->function);
    if (caller && open->frames.count > 1)
        frame->within = caller->coroutine && !(caller->piece & PIECE_CLEANS_UP) ? caller->coroutine
                                                                                : frame[-1].within;
    if (call->origin & CALL_INHERITED)
        gatherer->clues->coverage[index_of(gatherer, track->trace)].starts_late = true;
}

/* A coroutine that has jumped off to free its frame seems open until its caller's next call. */
static uint32_t coroutine_at(const struct call *call, const struct open_frame *frame, uint64_t time)
{
    const bool is_over = ending_is_late(call->ending) && time + call->disputed >= call->end;

    return call->coroutine && !(is_over && frame->within) ? call->coroutine : frame->within;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct gatherer *gatherer = (struct gatherer *)sink;
    struct open_track *open = open_track(gatherer, track);
    struct open_frame *frame = &open->frames.items[--open->frames.count];
    struct span_edge *edges = gatherer->clues->edges.items;

    for (uint32_t edge = frame->latest_edge; edge; edge = edges[edge].older) {
        edges[edge].host = piece_of(gatherer, track, call);
        edges[edge].coroutine = coroutine_at(call, frame, edges[edge].time);
    }
    if (call->values.has_record && !gatherer->requests->are_too_many)
        add_followed(gatherer, track, call);
    if (call->coroutine && !gatherer->requests->are_too_many)
        add_resumption(gatherer, track, call, frame);
    if (open->frames.count) {
        frame[-1].leads_to_path |= frame->leads_to_path;
        frame[-1].resumed = call->coroutine;
        frame[-1].resumed_at = call->start;
    } else if (track->fiber) {
        /* A program may use millions of fibers, one after another. */
        free(open->frames.items);
        memset(&open->frames, 0, sizeof open->frames);
    }
}

/* A sled::Span mostly ends under destructors and smart pointers, which say nothing of the work. */
static bool is_incidental(struct functions *functions, uint32_t function)
{
    static const char *const scopes[] = {"_ZNSt", "_ZNKSt", "_ZSt", "_ZN9__gnu_cxx"};
    const struct function *known = &functions->all.items[function];

    if (!function_is_code(known))
        return true;
    for (size_t i = 0; i < SLED_COUNT(scopes); i++)
        if (strncmp(known->linker_name, scopes[i], strlen(scopes[i])) == 0)
            return true;
    return strstr(function_name(functions, function), "::~") != NULL;
}

static uint32_t *edges_of_host(struct gatherer *gatherer, const struct track *track)
{
    struct open_track *open = open_track(gatherer, track);

    for (size_t depth = open->frames.count; depth--;)
        if (!depth ||
            !is_incidental(&gatherer->traces->functions, open->frames.items[depth].function))
            return &open->frames.items[depth].latest_edge;
    return &open->latest_edge;
}

static uint32_t add_edge(struct gatherer *gatherer, const struct annotation *annotation)
{
    const struct track *track = annotation->running ? annotation->running : annotation->track;
    const uint32_t place = place_of(gatherer, track);
    const uint32_t index = checked_index(gatherer->clues->edges.count);
    uint32_t *latest = edges_of_host(gatherer, track);
    struct span_edge *edge = ARRAY_PUSH(&gatherer->clues->edges), *edges = edge - index;

    *edge = (struct span_edge){{0, UINT64_MAX, .place = place},
                               annotation->time,
                               .older = *latest,
                               .function = annotation->function,
                               .is_end = annotation->kind != ANNOTATION_BEGIN};
    *latest = index;
    spend(gatherer, EDGE_BYTES);
    for (uint32_t at = edge->older, left = NEAREST_EDGES; at && left; at = edges[at].older, left--)
        if (edges[at].function == edge->function) {
            edge->before = at;
            edges[at].after = index;
            break;
        }
    return index;
}

static void add_span(struct gatherer *gatherer, const struct annotation *annotation)
{
    struct request_clues *clues = gatherer->clues;
    struct span_clue span = {annotation->key, annotation->time, annotation->time,
                             annotation->function, .trace = index_of(gatherer, annotation->trace)};

    if (annotation->kind == ANNOTATION_BEGIN) {
        span.begin_edge = add_edge(gatherer, annotation);
        keymap_put(&gatherer->open_spans, annotation->span, checked_index(clues->spans.count + 1));
    } else {
        span.end_edge = add_edge(gatherer, annotation);
        span.flaws = annotation->kind == ANNOTATION_SPAN ? REQUEST_GAPS : REQUEST_NO_START;
    }
    if (annotation->kind == ANNOTATION_SPAN) {
        span.start = annotation->start;
        span.end = annotation->end;
    }
    spend(gatherer, SPAN_BYTES);
    *ARRAY_PUSH(&clues->spans) = span;
}

static void end_span(struct gatherer *gatherer, const struct annotation *annotation)
{
    const uint32_t found = keymap_get(&gatherer->open_spans, annotation->span);

    if (!found)
        return;

    struct span_clue *span = &gatherer->clues->spans.items[found - 1];

    keymap_remove(&gatherer->open_spans, annotation->span);
    span->end = annotation->end;
    if (annotation->kind == ANNOTATION_END)
        span->end_edge = add_edge(gatherer, annotation);
    else
        span->flaws |= REQUEST_NO_END;
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct gatherer *gatherer = (struct gatherer *)sink;
    struct coverage *coverage = &gatherer->clues->coverage[index_of(gatherer, annotation->trace)];
    const enum annotation_kind kind = annotation->kind;

    if (kind == ANNOTATION_RESUME || kind == ANNOTATION_NO_RESUME)
        *ARRAY_PUSH(&coverage->pauses) = (struct pause_time){annotation->start, annotation->end};
    if (gatherer->traces->functions.all.items[annotation->function].kind != FUNCTION_OVERLAPPED ||
        gatherer->requests->are_too_many)
        return;
    if (kind == ANNOTATION_END || kind == ANNOTATION_NO_END)
        end_span(gatherer, annotation);
    else if (kind == ANNOTATION_BEGIN || kind == ANNOTATION_SPAN || kind == ANNOTATION_NO_BEGIN)
        add_span(gatherer, annotation);
}

static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    if (reason == WAIT_STALLED)
        period_index_add(&((struct gatherer *)sink)->requests->stalls, (uintptr_t)track->thread,
                         (struct period){start, end}, NULL);
}

static void lend_to_awaiters(struct gatherer *gatherer)
{
    struct request_clues *clues = gatherer->clues;

    for (size_t i = 0, count = clues->calls.count;
         gatherer->awaiters.count && i < count && !gatherer->requests->are_too_many; i++) {
        struct call_clue clue = clues->calls.items[i];

        clue.is_borrowed = true;
        for (int level = 0; clue.sort == CLUE_COROUTINE && level < MOST_AWAITERS &&
                            (clue.key = keymap_get(&gatherer->awaiters, clue.key));
             level++)
            add_call(gatherer, clue);
    }
}

static void measure_coverage(struct coverage *coverage, const struct trace *trace, uint64_t origin)
{
    coverage->complete_from = coverage->start = trace->start_ns - origin;
    coverage->end = MAX(trace->end_ns - origin, coverage->start);
    coverage->ends_early = trace->header.ending != SLED_ENDING_EXIT;
    for (size_t i = 0; trace_is_flight(trace) && i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];

        if (thread->chunk_count && thread->chunks->sequence > 1) {
            coverage->complete_from = MAX(coverage->complete_from, thread->first_ns);
            coverage->starts_late = true;
        }
    }
}

#define COMPARE(field)        \
    if (a->field != b->field) \
    return a->field < b->field ? -1 : 1

static int by_key(const void *left, const void *right)
{
    const struct call_clue *a = left, *b = right;

    COMPARE(trace);
    COMPARE(sort);
    COMPARE(key);
    COMPARE(piece.start);
    COMPARE(piece.depth);
    return 0;
}

static int by_name(const void *left, const void *right)
{
    const struct span_clue *a = left, *b = right;

    COMPARE(trace);
    COMPARE(function);
    COMPARE(key);
    COMPARE(start);
    return 0;
}

void request_clues_gather(struct request_clues *clues, struct requests *requests,
                          struct traces *traces, const struct request_query *query)
{
    struct gatherer gatherer = {
        {.enter = enter,
         .leave = leave,
         .annotate = annotate,
         .park = park,
         .lists_stray_ends = true},
        clues,
        requests,
        traces,
        query,
        .bytes_left = query->most_bytes ? query->most_bytes : (uint64_t)REQUEST_DEFAULT_GIB << 30};

    *clues = (struct request_clues){
        .coverage = xalloc_zeroed(traces->count, sizeof *clues->coverage), traces->count};
    *ARRAY_PUSH(&clues->edges) = (struct span_edge){0};
    (query->again ? traces_replay_again : traces_replay)(traces, &gatherer.sink);
    lend_to_awaiters(&gatherer);
    period_index_finish(&requests->stalls);
    if (requests->are_too_many)
        clues->calls.count = clues->spans.count = 0;
    for (size_t i = 0; i < traces->count; i++)
        measure_coverage(&clues->coverage[i], &traces->all[i], traces->origin_ns);
    if (clues->calls.count)
        qsort(clues->calls.items, clues->calls.count, sizeof *clues->calls.items, by_key);
    if (clues->spans.count)
        qsort(clues->spans.items, clues->spans.count, sizeof *clues->spans.items, by_name);
    for (size_t i = 0; i < gatherer.tracks.count; i++)
        free(gatherer.tracks.items[i].frames.items);
    free(gatherer.tracks.items);
    keymap_free(&gatherer.places);
    keymap_free(&gatherer.forms);
    keymap_free(&gatherer.texts);
    keymap_free(&gatherer.open_spans);
    keymap_free(&gatherer.awaiters);
}

void request_clues_free(struct request_clues *clues)
{
    for (size_t i = 0; i < clues->trace_count; i++)
        free(clues->coverage[i].pauses.items);
    free(clues->coverage);
    free(clues->calls.items);
    free(clues->spans.items);
    free(clues->edges.items);
}

size_t request_clues_seek(const struct request_clues *clues, const struct call_clue *like)
{
    size_t low = 0;

    for (size_t high = clues->calls.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (by_key(&clues->calls.items[middle], like) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
