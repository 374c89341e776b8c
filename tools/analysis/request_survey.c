/* Two replays: one finds the requests, and the other looks inside the slowest. */
#include "analysis/request_survey.h"

#include "analysis/request_reasons.h"
#include "analysis/requests.h"

void requests_survey(struct requests *requests, struct request_stories *stories,
                     struct traces *traces, struct request_query query, size_t most,
                     size_t most_pieces)
{
    struct sample_plan *const samples = traces->samples;

    query.filter = traces->filter;
    traces->filter = (struct filter)FILTER_KEEPING_ALL;
    traces->samples = NULL;
    requests_find(requests, traces, &query);
    traces->samples = samples;
    requests_explain(stories, requests, traces, most, most_pieces);
    request_reasons_find(stories, requests, traces);
    traces->filter = query.filter;
}
