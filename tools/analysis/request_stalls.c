/* A queued request is held up by the thread that is to take it, or by the one that has yet to hand
   it on. The trace does not say by which, so the longer stall counts. */
#include "analysis/request_stalls.h"

#include <sys/param.h>

static void add_overlap(void *sum, void *item, struct period overlap)
{
    (void)item;
    *(uint64_t *)sum += period_length(overlap);
}

static uint64_t stalled_in(const struct requests *requests, const struct request_piece *piece,
                           struct period period)
{
    const struct trace_thread *thread = requests->places.items[piece->place].thread;
    const struct period_group stalls = period_index_group(&requests->stalls, (uintptr_t)thread);
    uint64_t sum = 0;

    if (stalls.count && period_length(period))
        period_group_visit(stalls, period, add_overlap, &sum);
    return sum;
}

uint64_t request_stalled_before(const struct requests *requests, const struct request *request,
                                size_t piece, struct period queued)
{
    const struct request_piece *pieces = request_pieces(requests, request);
    const uint64_t giver = piece ? stalled_in(requests, &pieces[piece - 1], queued) : 0;
    const uint64_t taker =
        piece < request->piece_count ? stalled_in(requests, &pieces[piece], queued) : 0;

    return MAX(giver, taker);
}

uint64_t request_stalled(const struct requests *requests, const struct request *request)
{
    const struct request_piece *pieces = request_pieces(requests, request);
    uint64_t reached = request->start, sum = 0;

    for (size_t i = 0; i < request->piece_count; i++) {
        const struct request_piece *piece = &pieces[i];

        sum += request_stalled_before(requests, request, i, (struct period){reached, piece->start});
        sum += stalled_in(requests, piece, (struct period){MAX(reached, piece->start), piece->end});
        reached = MAX(reached, piece->end);
    }
    return sum + request_stalled_before(requests, request, request->piece_count,
                                        (struct period){reached, request->end});
}
