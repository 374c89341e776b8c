/* Prints what request_survey.h finds. */
#include "sledtrace/request_listing.h"

#include "analysis/request_survey.h"
#include "output/report/requests_report.h"
#include "output/request_words.h"
#include "util/cli.h"

static void warn(void *context, const char *note)
{
    (void)context;
    cli_warn("%s", note);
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

    if (filter_changes_paths(&traces->filter))
        cli_warn("note: requests and their pieces are whole; only the paths in them are cut down");
    requests_survey(&requests, &stories, traces, listing.query, listing.top, listing.most_pieces);
    requests_tell_omissions(&requests, &traces->functions, warn, NULL);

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
