/* Calls of one track that nest or touch become one piece. Those of different tracks stay apart, and
   count once towards the time that was not queued. */
#include "analysis/request_draft.h"

#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

void draft_add_piece(struct request_draft *draft, struct request_piece piece)
{
    *ARRAY_PUSH(&draft->requests->pieces) = piece;
}

void draft_discard(struct request_draft *draft)
{
    draft->requests->pieces.count = draft->settled;
}

static int outermost_first(const void *left, const void *right)
{
    const struct request_piece *a = left, *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* A piece has handed its request on if a later one is on another thread. */
static void settle_unseen_ends(struct request_piece *pieces, size_t count)
{
    bool is_handed_on = false;

    for (size_t i = count - 1; i--;) {
        is_handed_on |= pieces[i].place != pieces[i + 1].place;
        if (is_handed_on)
            piece_end_early(&pieces[i]);
    }
}

static void end_with_last_call(struct request *request, const struct request_piece *pieces,
                               size_t count)
{
    const struct request_piece *last = pieces;

    for (size_t i = 1; i < count; i++)
        last = pieces[i].end > last->end ? &pieces[i] : last;
    request->end = last->end;
    request->flaws |= last->marks & MARKS_OF_UPPER_BOUNDS ? REQUEST_AT_MOST : 0;
}

/* One piece always stays, to say where the request was. */
static size_t clip(struct request_piece *pieces, size_t count, const struct request *request)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        struct request_piece piece = pieces[i];

        if ((piece.end < request->start || piece.start > request->end) && (kept || i + 1 < count))
            continue;
        piece.start = MIN(MAX(piece.start, request->start), request->end);
        piece.end = MAX(MIN(piece.end, request->end), piece.start);
        pieces[kept++] = piece;
    }
    return kept;
}

static bool absorbs(const struct request_piece *last, const struct request_piece *next)
{
    return next->end <= last->end || next->start < last->end ||
           (next->start == last->end && (next->marks & MARK_CONTINUED || last->start == last->end));
}

static size_t merge(struct request_draft *draft, struct request_piece *pieces, size_t count)
{
    const struct request_place *places = draft->requests->places.items;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        const struct request_piece piece = pieces[i];
        const uint32_t found = keymap_get(&draft->lasts, places[piece.place].track);
        struct request_piece *last = found ? &pieces[found - 1] : NULL;

        if (!last || !absorbs(last, &piece)) {
            pieces[kept++] = piece;
            keymap_put(&draft->lasts, places[piece.place].track, (uint32_t)kept);
        } else if (piece.end > last->end) {
            const uint64_t start = last->start;

            if (piece.depth <= last->depth || last->start == last->end)
                *last = piece;
            last->start = start;
            last->end = piece.end;
        }
    }
    for (size_t i = 0; i < kept; i++)
        keymap_remove(&draft->lasts, places[pieces[i].place].track);
    return kept;
}

static uint64_t time_in_none(const struct request_piece *pieces, const struct request *request)
{
    uint64_t reached = request->start, queued = 0;

    for (size_t i = 0; i < request->piece_count; i++) {
        queued += pieces[i].start > reached ? pieces[i].start - reached : 0;
        reached = MAX(reached, pieces[i].end);
    }
    return queued + request->end - reached;
}

static bool has_gaps(const struct coverage *coverage, const struct request *request)
{
    size_t low = 0;

    for (size_t high = coverage->pauses.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (coverage->pauses.items[middle].end <= request->start)
            low = middle + 1;
        else
            high = middle;
    }
    return request->start < coverage->complete_from ||
           (low < coverage->pauses.count && coverage->pauses.items[low].start < request->end);
}

static uint32_t kind_of(struct requests *requests, enum request_source source, uint32_t function)
{
    const uint64_t key = keymap_pair(source, function);

    if (!keymap_get(&requests->kinds_by_function, key)) {
        *ARRAY_PUSH(&requests->kinds) = (struct request_kind){source, .function = function};
        keymap_put(&requests->kinds_by_function, key, (uint32_t)requests->kinds.count);
    }
    return keymap_get(&requests->kinds_by_function, key) - 1;
}

/* A glob chooses a label's task, for all that the label names. */
static bool is_chosen(const struct request_draft *draft, enum request_source source,
                      uint32_t function)
{
    const struct requests *requests = draft->requests;

    if (!draft->chosen)
        return true;
    if (source == REQUEST_SPAN)
        return draft->chosen[function - SLED_SPAN_TASK];
    for (size_t i = draft->settled; source == REQUEST_FOLLOWED && i < requests->pieces.count; i++)
        if (draft->chosen[requests->pieces.items[i].function])
            return true;
    return draft->chosen[function];
}

/* The marks have then done their work. */
static bool passes_tests(const struct request_draft *draft)
{
    uint32_t missing = draft->needed;

    for (size_t i = draft->settled; i < draft->requests->pieces.count; i++) {
        missing &= ~draft->requests->pieces.items[i].marks;
        draft->requests->pieces.items[i].marks &= ~(PIECE_MARK_WANTED | PIECE_MARK_ON_PATH);
    }
    return !missing;
}

void draft_finish(struct request_draft *draft, struct request request, enum request_source source,
                  uint32_t function, uint32_t trace)
{
    struct requests *requests = draft->requests;
    struct request_piece *pieces = requests->pieces.items + draft->settled;
    const size_t count = requests->pieces.count - draft->settled;

    qsort(pieces, count, sizeof *pieces, outermost_first);
    settle_unseen_ends(pieces, count);
    if (source == REQUEST_FOLLOWED)
        end_with_last_call(&request, pieces, count);
    if (request.end < draft->from || request.start >= draft->to ||
        !is_chosen(draft, source, function) || !passes_tests(draft)) {
        draft_discard(draft);
        return;
    }
    request.flaws |= (request.start < draft->from ? REQUEST_NO_START : 0) |
                     (request.end > draft->to ? REQUEST_NO_END : 0);
    request.start = MAX(request.start, draft->from);
    request.end = MIN(request.end, draft->to);
    request.flaws |= has_gaps(&draft->clues->coverage[trace], &request) ? REQUEST_GAPS : 0;
    request.first_piece = draft->settled;
    request.piece_count = (uint32_t)merge(draft, pieces, clip(pieces, count, &request));
    request.queued = time_in_none(pieces, &request);
    request.kind = kind_of(requests, source, function);
    requests->pieces.count = draft->settled += request.piece_count;
    *ARRAY_PUSH(&requests->all) = request;
}
