/* Joins the clues of each source, drops what is not wanted, and adds up each kind. */
#include "analysis/requests.h"

#include "analysis/request_chains.h"
#include "analysis/request_rule.h"
#include "analysis/request_spans.h"
#include "analysis/request_stalls.h"
#include "read/thread_choice.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How far two snapshots of one process may disagree on a time. */
#define SKEW_NS 2000

bool requests_may_be_in(const struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        if (value_plans_name_requests(&traces->all[i].values))
            return true;
    for (size_t i = 0; i < traces->functions.all.count; i++)
        if (strstr(traces->functions.all.items[i].linker_name, ".actor"))
            return true;
    return traces_may_have_overlapped(traces);
}

/* A coroutine's number differs from snapshot to snapshot. */
static uint64_t lasting_key(const struct requests *requests, const struct request *request)
{
    if (requests->kinds.items[request->kind].source != REQUEST_COROUTINE)
        return request->key;
    return requests->places.items[request_pieces(requests, request)->place].thread->id.tid;
}

/* 0 for requests that may be one, as far as their times allow. */
static int compare_names(const struct requests *requests, const struct request *a,
                         const struct request *b)
{
    const uint64_t left[] = {request_trace(requests, a)->header.pid,
                             request_trace(requests, a)->header.start_ticks, a->kind,
                             lasting_key(requests, a)};
    const uint64_t right[] = {request_trace(requests, b)->header.pid,
                              request_trace(requests, b)->header.start_ticks, b->kind,
                              lasting_key(requests, b)};

    return memcmp(left, right, sizeof left);
}

static int by_name(const void *left, const void *right, void *requests)
{
    const struct request *a = left, *b = right;
    const int order = compare_names(requests, a, b);

    return order ? order : (a->start > b->start) - (a->start < b->start);
}

static bool are_twins(const struct requests *requests, const struct request *a,
                      const struct request *b)
{
    const bool may_start_later = b->flaws & (REQUEST_NO_START | REQUEST_GAPS) &&
                                 requests->kinds.items[b->kind].source != REQUEST_COROUTINE;

    return request_trace(requests, a) != request_trace(requests, b) &&
           compare_names(requests, a, b) == 0 &&
           b->start <= (may_start_later ? a->end : a->start) + SKEW_NS;
}

static bool is_fuller(const struct request *a, const struct request *b)
{
    const int flaws = __builtin_popcount(a->flaws) - __builtin_popcount(b->flaws);

    return flaws ? flaws < 0 : request_total(a) > request_total(b);
}

/* Snapshots of one recording overlap. */
static void drop_twins(struct requests *requests)
{
    struct request *all = requests->all.items;
    size_t kept = 1;

    qsort_r(all, requests->all.count, sizeof *all, by_name, requests);
    for (size_t i = 1; i < requests->all.count; i++) {
        if (!are_twins(requests, &all[kept - 1], &all[i]))
            all[kept++] = all[i];
        else if (is_fuller(&all[i], &all[kept - 1]))
            all[kept - 1] = all[i];
    }
    requests->all.count = kept;
}

static bool ran_on(const struct requests *requests, const struct request *request,
                   struct thread_choice *threads)
{
    const struct request_piece *pieces = request_pieces(requests, request);

    for (size_t i = 0; i < request->piece_count; i++)
        if (thread_choice_has(threads, requests->places.items[pieces[i].place].thread))
            return true;
    return false;
}

static void keep_and_add_up(struct requests *requests, const struct filter *filter)
{
    struct thread_choice threads = {.list = filter->threads};
    size_t kept = 0;

    for (size_t i = 0; i < requests->all.count; i++) {
        const struct request *request = &requests->all.items[i];
        struct request_kind *kind = &requests->kinds.items[request->kind];

        if (request_total(request) < filter->min_time || !ran_on(requests, request, &threads))
            continue;
        if (request->flaws & REQUEST_PARTIAL) {
            kind->partial++;
        } else {
            histogram_add(&kind->totals, request_total(request));
            kind->total += request_total(request);
            kind->queued += request->queued;
            kind->stalled += request_stalled(requests, request);
        }
        requests->all.items[kept++] = *request;
    }
    requests->all.count = kept;
}

static int slowest_first(const void *left, const void *right)
{
    const struct request *a = left, *b = right;

    if (request_total(a) != request_total(b))
        return request_total(a) > request_total(b) ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->first_piece > b->first_piece) - (a->first_piece < b->first_piece);
}

void requests_find(struct requests *requests, struct traces *traces,
                   const struct request_query *query)
{
    struct request_clues clues;
    struct request_draft draft = {
        requests,
        &clues,
        &traces->functions,
        query->filter.from,
        query->filter.to,
        query->chosen,
        .needed = (query->tests && query->tests->all.count ? PIECE_MARK_WANTED : 0) |
                  (query->filter.through ? PIECE_MARK_ON_PATH : 0)};

    *requests = (struct requests){0};
    request_clues_gather(&clues, requests, traces, query);
    request_rule_choose(requests, &clues, traces, query->openers);
    request_spans_join(&draft);
    request_chains_join(&draft);
    keymap_free(&draft.lasts);
    request_clues_free(&clues);
    if (traces->count > 1 && requests->all.count && !query->keeps_twins)
        drop_twins(requests);
    keep_and_add_up(requests, &query->filter);
    if (requests->all.count)
        qsort(requests->all.items, requests->all.count, sizeof *requests->all.items, slowest_first);
}

void requests_free(struct requests *requests)
{
    for (size_t i = 0; i < requests->kinds.count; i++)
        histogram_free(&requests->kinds.items[i].totals);
    free(requests->all.items);
    free(requests->pieces.items);
    free(requests->places.items);
    free(requests->kinds.items);
    free(requests->forms.items);
    free(requests->texts.items);
    free(requests->openers.items);
    keymap_free(&requests->kinds_by_function);
    period_index_free(&requests->stalls);
    string_pool_free(&requests->strings);
}
