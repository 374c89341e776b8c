/* A span's pieces are the calls in which it began and ended, those whose followed value is its key,
   and those of a coroutine that it lies in. */
#include "analysis/request_spans.h"

#include <sys/param.h>

/* How many calls before a span's start may be the one that is open there. */
#define NEAREST_CALLS 16

static bool is_one_call(const struct request_piece *a, const struct request_piece *b)
{
    return a->place == b->place && a->depth == b->depth && a->start == b->start;
}

/* A call that outlasts the span, or begins more of its kind, is a loop that serves many. Its time
   is not this span's, so only the moment of the edge is a piece. */
static void add_edges(struct request_draft *draft, const struct span_clue *span)
{
    const struct span_edge *edges = draft->clues->edges.items;
    const struct span_edge *begin = &edges[span->begin_edge], *end = &edges[span->end_edge];
    struct request_piece first = begin->host, last = end->host;

    if (span->begin_edge && span->end_edge && begin->after == span->end_edge &&
        is_one_call(&first, &last)) {
        draft_add_piece(draft, first);
        return;
    }
    if (span->begin_edge) {
        first.start = begin->time;
        piece_end_early(&first);
        first.end = first.end >= span->end || begin->after ? begin->time : first.end;
        draft_add_piece(draft, first);
    }
    if (span->end_edge) {
        const bool is_loop = end->before || last.function == FUNCTION_UNKNOWN;

        /* A worker's loop has been on this span since it ended the one before. */
        if (end->before)
            last.start = edges[end->before].is_end ? edges[end->before].time : end->time;
        if (span->flaws & REQUEST_NO_START ? is_loop : last.start <= span->start)
            last.start = end->time;
        last.end = end->time;
        draft_add_piece(draft, last);
    }
}

/* Of the calls that were open as it began, only those around its beginning are its own: another is
   the last of an earlier request, which has just freed the key. */
static void add_calls(struct request_draft *draft, const struct span_clue *span,
                      struct call_clue like, uint64_t until)
{
    const struct request_clues *clues = draft->clues;
    const struct request_piece *host = &clues->edges.items[span->begin_edge].host;
    const size_t first = request_clues_seek(clues, &like);

    for (size_t i = first - MIN(first, NEAREST_CALLS); i < clues->calls.count; i++) {
        struct call_clue *call = &clues->calls.items[i];
        const bool has_key = clues_share_key(call, &like);

        if (i >= first && (!has_key || call->piece.start > until))
            return;
        if (i >= first || (has_key && call->piece.end >= like.piece.start &&
                           (!span->begin_edge || call->piece.place == host->place))) {
            call->is_in_span = true;
            draft_add_piece(draft, call->piece);
        }
    }
}

static bool have_one_key(const struct span_clue *a, const struct span_clue *b)
{
    return a->trace == b->trace && a->function == b->function && a->key == b->key;
}

/* Without one of its ends, a span is known to last only as far as its pieces do. It is known to be
   open at the end of the trace only if the trace would have its end. */
static void bound_by_pieces(const struct request_draft *draft, struct request *request,
                            bool is_end_lost)
{
    const struct requests *requests = draft->requests;
    uint64_t latest = request->start;

    for (size_t i = draft->settled; i < requests->pieces.count; i++) {
        if (request->flaws & REQUEST_NO_START)
            request->start = MIN(request->start, requests->pieces.items[i].start);
        latest = MAX(latest, requests->pieces.items[i].end);
    }
    if (is_end_lost)
        request->end = MIN(request->end, latest);
}

static void join_span(struct request_draft *draft, size_t index)
{
    const struct request_clues *clues = draft->clues;
    const struct span_clue *span = &clues->spans.items[index];
    const struct coverage *coverage = &clues->coverage[span->trace];
    const bool is_open = span->flaws & REQUEST_NO_END;
    const bool is_replaced =
        is_open && index + 1 < clues->spans.count && have_one_key(span, span + 1);
    const uint64_t until = is_replaced ? span[1].start : span->end;
    const uint32_t began_in = clues->edges.items[span->begin_edge].coroutine;
    const uint32_t ended_in = clues->edges.items[span->end_edge].coroutine;
    struct request request = {span->start, span->end, .key = span->key, .flaws = span->flaws};
    struct call_clue like = {{.start = span->start}, span->key, span->trace, .sort = CLUE_NUMBER};

    if (span->flaws & REQUEST_NO_START)
        like.piece.start = index && have_one_key(span - 1, span)
                               ? MIN(span[-1].end, span->start)
                               : MIN(coverage->complete_from, span->start);
    add_edges(draft, span);
    add_calls(draft, span, like, until);
    like.sort = CLUE_COROUTINE;
    like.key = span->begin_edge ? began_in : ended_in;
    if (like.key && (!span->end_edge || like.key == ended_in))
        add_calls(draft, span, like, until);
    bound_by_pieces(draft, &request,
                    is_open && (is_replaced || span->start < coverage->complete_from ||
                                coverage->pauses.count));
    draft_finish(draft, request, REQUEST_SPAN, span->function, span->trace);
}

void request_spans_join(struct request_draft *draft)
{
    for (size_t i = 0; i < draft->clues->spans.count; i++)
        join_span(draft, i);
}
