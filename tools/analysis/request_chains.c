/* A chain is the calls of one request. Nothing marks the ends of a followed one, so a first pass
   learns what its like usually have, to tell which chains the trace has cut off. */
#include "analysis/request_chains.h"

#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

/* How many calls back one that encloses another is sought. */
#define NEAREST_CALLS 16

#define MARKS_OF_NO_END (MARKS_OF_LOWER_BOUNDS & ~MARK_INHERITED & ~(1 << CALL_JUMPED))

/* Of a function. */
struct habit {
    bool opens;
    bool follows_another; /* it has come after another function in a chain */
    uint32_t ramp;        /* of a coroutine's later pieces: the function of its first */
    /* The rest is of the chains that it leads. */
    uint32_t closer; /* the commonest last function, of those that have two or more */
    uint32_t closings;
    bool repeats_closer;
    uint64_t longest_gap;
};

struct chain {
    const struct call_clue *first, *end;
    bool is_last_of_key;
};

struct joiner {
    struct request_draft *draft;
    struct habit *habits;
    struct keymap closings; /* from a first and a last function to a count */
};

/* A request may queue itself again. But an address may also have been freed and given out anew. */
static bool is_inside_own_request(const struct joiner *joiner, const struct call_clue *first,
                                  const struct call_clue *call)
{
    const struct call_value *form = &joiner->draft->requests->forms.items[call->form];

    for (const struct call_clue *outer = call; outer > first && call - outer < NEAREST_CALLS;) {
        outer--;
        if (outer->piece.place == call->piece.place && outer->piece.end > call->piece.start &&
            (form->recipe->form != SLED_FORM_HEX || outer->piece.function == call->piece.function))
            return true;
    }
    return false;
}

/* A chain that no opener leads ends as its first function comes again, or a trace that has lost the
   openers would make one request of all that used a value. */
static bool begins_anew(const struct joiner *joiner, const struct call_clue *first,
                        const struct call_clue *call)
{
    return call->sort != CLUE_COROUTINE && joiner->draft->requests->rule == RULE_OPENERS &&
           (joiner->habits[call->piece.function].opens ||
            call->piece.function == first->piece.function) &&
           !(call->piece.marks & MARK_CONTINUED) && !is_inside_own_request(joiner, first, call);
}

static void visit_chains(struct joiner *joiner,
                         void (*visit)(struct joiner *, const struct chain *))
{
    const struct request_clues *clues = joiner->draft->clues;

    for (size_t at = 0, end = 0; at < clues->calls.count;) {
        struct chain chain = {.first = &clues->calls.items[at]};

        end = at == end ? clues_end_of_key(clues, at) : end;
        do
            at++;
        while (at < end && !begins_anew(joiner, chain.first, &clues->calls.items[at]));
        chain.end = clues->calls.items + at;
        chain.is_last_of_key = at == end;
        visit(joiner, &chain);
    }
}

static size_t count_calls(const struct chain *chain, uint32_t function)
{
    size_t count = 0;

    for (const struct call_clue *call = chain->first; call < chain->end; call++)
        count += call->piece.function == function;
    return count;
}

static void learn_closer(struct joiner *joiner, const struct chain *chain)
{
    const uint32_t leader = chain->first->piece.function, last = chain->end[-1].piece.function;
    const uint32_t closings = keymap_get(&joiner->closings, keymap_pair(leader, last)) + 1;
    struct habit *habit = &joiner->habits[leader];

    keymap_put(&joiner->closings, keymap_pair(leader, last), MAX(closings, 1));
    if (closings > habit->closings) {
        habit->closer = last;
        habit->closings = closings;
    }
    habit->repeats_closer |= count_calls(chain, habit->closer) > 1;
}

static void learn(struct joiner *joiner, const struct chain *chain)
{
    const struct call_clue *first = chain->first;
    struct habit *habit = &joiner->habits[first->piece.function];
    uint64_t reached = first->piece.end;

    for (const struct call_clue *call = first + 1; call < chain->end; call++) {
        struct habit *own = &joiner->habits[call->piece.function];

        if (call->sort != CLUE_COROUTINE) {
            own->follows_another |= own != habit;
            habit->longest_gap = MAX(habit->longest_gap, MAX(call->piece.start, reached) - reached);
            reached = MAX(reached, call->piece.end);
        } else if (first->coroutine & PIECE_STARTS && !first->is_borrowed && !call->is_borrowed) {
            own->ramp = first->piece.function;
        }
    }
    if (first->sort != CLUE_COROUTINE && chain->end - first > 1)
        learn_closer(joiner, chain);
}

static uint32_t flaws_of_call(const struct call_clue *call)
{
    return (call->piece.marks & MARK_INHERITED ? REQUEST_NO_START : 0) |
           (call->piece.marks & MARKS_OF_NO_END ? REQUEST_NO_END : 0);
}

static bool may_lack_start(const struct joiner *joiner, const struct chain *chain)
{
    const struct coverage *coverage = &joiner->draft->clues->coverage[chain->first->trace];
    const struct habit *habit = &joiner->habits[chain->first->piece.function];

    if (joiner->draft->requests->rule == RULE_OPENERS)
        return !habit->opens && habit->follows_another;
    return coverage->starts_late && habit->closer &&
           chain->first->piece.start <= coverage->complete_from + habit->longest_gap;
}

static bool may_lack_end(const struct joiner *joiner, const struct chain *chain, uint64_t end)
{
    const struct coverage *coverage = &joiner->draft->clues->coverage[chain->first->trace];
    const struct habit *habit = &joiner->habits[chain->first->piece.function];

    return chain->is_last_of_key && coverage->ends_early && habit->closer &&
           (!count_calls(chain, habit->closer) ||
            (habit->repeats_closer && end + habit->longest_gap >= coverage->end));
}

/* If a value names several requests at once, the last of them gets the others' later calls. */
static bool is_overtaken(const struct joiner *joiner, const struct chain *chain)
{
    const struct habit *habit = &joiner->habits[chain->first->piece.function];

    return !chain->is_last_of_key && habit->opens && habit->repeats_closer &&
           !count_calls(chain, habit->closer);
}

static void join_followed(struct joiner *joiner, const struct chain *chain)
{
    const struct call_clue *first = chain->first;
    struct request request = {first->piece.start, .key = first->key, .form = first->form};
    bool is_all_in_spans = true;

    for (const struct call_clue *call = first; call < chain->end; call++) {
        draft_add_piece(joiner->draft, call->piece);
        request.end = MAX(request.end, call->piece.end);
        request.flaws |= flaws_of_call(call);
        is_all_in_spans &= call->is_in_span;
    }
    request.flaws |= (may_lack_start(joiner, chain) ? REQUEST_NO_START : 0) |
                     (may_lack_end(joiner, chain, request.end) ? REQUEST_NO_END : 0);
    joiner->draft->requests->overtaken += is_overtaken(joiner, chain);
    /* Then a span has said where the request begins and ends; but a glob chooses for itself. */
    if (is_all_in_spans && !joiner->draft->chosen)
        draft_discard(joiner->draft);
    else
        draft_finish(joiner->draft, request, REQUEST_FOLLOWED, first->piece.function, first->trace);
}

static void join_coroutine(struct joiner *joiner, const struct chain *chain)
{
    const struct call_clue *first = NULL, *last = NULL;
    struct request request = {.key = chain->first->key};
    unsigned seen = 0;

    for (const struct call_clue *call = chain->first; call < chain->end; call++) {
        draft_add_piece(joiner->draft, call->piece);
        request.end = MAX(request.end, call->piece.end);
        if (call->is_borrowed)
            continue;
        first = first ? first : call;
        last = call->coroutine & PIECE_ENDS ? call : last;
        seen |= call->coroutine;
    }
    if (!first) {
        draft_discard(joiner->draft);
        return;
    }

    const uint32_t ramp = joiner->habits[first->piece.function].ramp;

    request.start = first->piece.start;
    request.end = last ? last->piece.end : request.end;
    request.flaws =
        (seen & PIECE_STARTS ? flaws_of_call(first) & REQUEST_NO_START : REQUEST_NO_START) |
        (last ? flaws_of_call(last) & REQUEST_NO_END : REQUEST_NO_END) |
        (seen & PIECE_AFTER_GAP ? REQUEST_GAPS : 0) |
        (seen & PIECE_CANCELS ? REQUEST_CANCELLED : 0);
    draft_finish(joiner->draft, request, REQUEST_COROUTINE, ramp ? ramp : first->piece.function,
                 first->trace);
}

static void join(struct joiner *joiner, const struct chain *chain)
{
    (chain->first->sort == CLUE_COROUTINE ? join_coroutine : join_followed)(joiner, chain);
}

void request_chains_join(struct request_draft *draft)
{
    struct joiner joiner = {
        draft, .habits = xalloc_zeroed(draft->functions->all.count, sizeof *joiner.habits)};

    for (size_t i = 0; i < draft->requests->openers.count; i++)
        joiner.habits[draft->requests->openers.items[i]].opens = true;
    visit_chains(&joiner, learn);
    visit_chains(&joiner, join);
    keymap_free(&joiner.closings);
    free(joiner.habits);
}
