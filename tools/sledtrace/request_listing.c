/* Two replays: one finds the requests, and the other looks inside the slowest. */
#include "sledtrace/request_listing.h"

#include "analysis/request_reasons.h"
#include "output/report/requests_report.h"
#include "util/cli.h"

#include <inttypes.h>

static void state_omissions(const struct requests *requests, struct traces *traces)
{
    bool has_said = false;

    if (requests->unnamed_calls)
        cli_warn("note: calls that are in no request, because the followed value was null, "
                 "unreadable or cut short: %" PRIu64,
                 requests->unnamed_calls);
    if (requests->overtaken)
        cli_warn("a followed value seems to name several requests at once, so they may have each "
                 "other's pieces; follow a value that is unique while a request lasts. Requests "
                 "that lack their usual last call: %" PRIu64,
                 requests->overtaken);
    for (size_t i = 0; i < requests->pieces.count && !has_said; i++) {
        const uint32_t function = requests->pieces.items[i].function;

        has_said = traces->functions.all.items[function].partial;
        if (has_said)
            cli_warn("%s was not traced all the time, so requests may lack pieces or run "
                     "together; name it in keep=",
                     function_name(&traces->functions, function));
    }
}

static void print(const struct requests_page *page, enum table_format format)
{
    if (format == TABLE_TEXT) {
        requests_write_text(page, stdout);
        return;
    }
    requests_write_json(page, &(struct json){stdout, .is_spaced = true}, NULL);
    putchar('\n');
}

bool request_listing_print(struct traces *traces, struct request_listing listing)
{
    struct requests requests;
    struct request_stories stories;
    struct sample_plan *const samples = traces->samples;

    if (filter_changes_paths(&traces->filter))
        cli_warn("note: requests and their pieces are whole; only the paths in them are cut down");
    listing.query.filter = traces->filter;
    traces->filter = (struct filter)FILTER_KEEPING_ALL;
    traces->samples = NULL;
    requests_find(&requests, traces, &listing.query);
    state_omissions(&requests, traces);
    traces->samples = samples;
    requests_explain(&stories, &requests, traces, listing.top, listing.most_pieces);
    request_reasons_find(&stories, &requests, traces);
    traces->filter = listing.query.filter;

    const bool has_any = requests.all.count;

    if (has_any)
        print(&(struct requests_page){&requests, &stories, &traces->functions, listing.most_paths,
                                      listing.has_full_names, listing.is_of_slowest},
              listing.format);
    request_stories_free(&stories);
    requests_free(&requests);
    return has_any;
}

bool request_listing_choose_triggers(const struct traces *traces, bool *chosen)
{
    bool has_any = false;

    for (size_t i = 0; i < traces->count; i++) {
        const uint32_t span = trace_slow_span(&traces->all[i]);

        if (span)
            chosen[span - SLED_SPAN_TASK] = has_any = true;
    }
    return has_any;
}
