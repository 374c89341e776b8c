/* Writes the `Requests` of page/call_data.js, in the words of `sledtrace requests`. */
#include "output/html/html_requests.h"

#include "output/html/html_fields.h"
#include "output/html/html_timeline.h"
#include "output/report/requests_report.h"
#include "output/request_words.h"
#include "replay/call_marks.h"
#include "util/escape.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 450000,
    MOST_KINDS = 50
};

static void write_kind(const struct overview *report, struct request_kind *kind, struct json *json)
{
    json_open_object(json, NULL);
    html_write_callee(report, "callee", kind->function, json);
    json_string(json, "source", request_source_name(kind->source));
    html_write_text(json, "domain", function_domain(&report->traces->functions, kind->function),
                    HTML_LABEL_BYTES);
    json_number(json, "whole", kind->totals.count);
    json_number(json, "partial", kind->partial);
    json_number(json, "total", kind->total);
    json_number(json, "queued", kind->queued);
    if (kind->totals.count) {
        json_number(json, "median", histogram_percentile(&kind->totals, 50));
        json_number(json, "p99", histogram_percentile(&kind->totals, 99));
        json_number(json, "max", kind->totals.most);
    }
    json_close_object(json);
}

static void write_kinds(struct overview *report, struct json *json)
{
    size_t count = 0;

    json_open_array(json, "kinds");
    for (size_t i = 0; i < report->requests.kinds.count; i++) {
        struct request_kind *kind = &report->requests.kinds.items[i];

        if ((kind->totals.count || kind->partial) && count++ < MOST_KINDS)
            write_kind(report, kind, json);
    }
    json_close_array(json);
    json_number(json, "kindCount", count);
}

static void write_note(void *output, const char *note)
{
    escape_terminal(output, note);
    fputc('\n', output);
}

static void write_notes(const struct overview *report, const struct requests_page *page,
                        struct json *json)
{
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    if (report->requests.are_too_many)
        write_note(text, "there are too many requests for this page; see sledtrace requests");
    if (report->cuts_requests)
        write_note(text, "requests are left out, since the options would cut pieces out of them");
    requests_tell_omissions(page->requests, page->functions, write_note, text);
    requests_write_notes(page, text);
    html_give_lines(json, "notes", xalloc_stream_close(&stream));
}

static void write_paths(const struct requests_page *page, const struct piece_story *story,
                        bool has_waits, struct json *json)
{
    json_open_array(json, "waits");
    for (size_t i = 0; i < story->parts.count && requests_piece_says_more(page, story); i++) {
        const struct piece_part *part = &story->parts.items[i];
        const struct shown_path path = {page->functions, &page->stories->paths,
                                        &story->sampled_paths, part->path};

        if (piece_part_is_shown(story, i, page->most_paths))
            html_write_wait((struct html_wait){path, &page->stories->activities, part->reasons,
                                               part->self, part->calls,
                                               has_waits ? &part->off : NULL, part->marks},
                            json);
    }
    json_close_array(json);
}

static void write_piece(const struct overview *report, const struct requests_page *page,
                        const struct piece_story *story, uint64_t origin, struct json *json)
{
    const struct request_piece *piece = story->piece;
    const struct request_place *place = &page->requests->places.items[piece->place];

    json_open_object(json, NULL);
    html_write_callee(report, "callee", piece->function, json);
    html_write_thread("thread", place->thread, json);
    json_signed(json, "start", (int64_t)(piece->start - origin));
    json_number(json, "length", piece->end - piece->start);
    json_number(json, "queued", story->queued);
    json_number(json, "queuedStalled", story->queued_stalled);
    json_number(json, "marks", piece->marks & ~PIECE_MARK_WANTED & (uint32_t)MARKS_OF_MERGED_CALLS);
    html_give_text(json, "text", requests_piece_text(page, story), HTML_VALUES_BYTES);
    write_paths(page, story, trace_has_waits(place->trace), json);
    json_close_object(json);
}

static bool is_trigger(const struct traces *traces, const struct request_kind *kind)
{
    for (size_t i = 0; i < traces->count && kind->source == REQUEST_SPAN; i++)
        if (trace_slow_span(&traces->all[i]) == kind->function)
            return true;
    return false;
}

static char *request_json(const struct overview *report, const struct requests_page *page,
                          const struct request_story *story)
{
    const struct request *request = story->request;
    const struct request_kind *kind = &page->requests->kinds.items[request->kind];
    const struct trace *trace = request_trace(page->requests, request);
    struct xalloc_stream stream;
    struct json *json = &(struct json){.output = xalloc_stream_open(&stream)};

    json_open_object(json, NULL);
    html_write_callee(report, "callee", kind->function, json);
    html_give_text(json, "key", request_key_text(page->requests, request), HTML_LABEL_BYTES);
    html_give_text(json, "summary", requests_summary_text(page, story), HTML_VALUES_BYTES);
    json_string(json, "bound", request_bound_text(page->requests, request));
    json_number(json, "isTrigger", is_trigger(report->traces, kind));
    json_number(json, "hasGaps", (request->flaws & REQUEST_GAPS) != 0);
    html_write_text(json, "trace", basename(trace->path), HTML_LABEL_BYTES);
    json_number(json, "pid", trace->header.pid);
    json_number(json, "start", request->start);
    json_number(json, "length", request_total(request));
    json_number(json, "queuedAfter", story->queued_after);
    json_number(json, "stalledAfter", story->stalled_after);
    json_open_array(json, "pieces");
    for (size_t i = 0; i < story->pieces.count; i++)
        write_piece(report, page, &story->pieces.items[i], request->start, json);
    json_close_array(json);
    json_number(json, "piecesLeftOut", request->piece_count - story->pieces.count);
    html_write_holders(report, story, json);
    json_close_object(json);
    return xalloc_stream_close(&stream);
}

void html_write_requests(struct overview *report, struct json *json)
{
    const struct requests_page page = {&report->requests, &report->stories,
                                       &report->traces->functions, .most_paths = 1};
    const long limit = ftell(json->output) + MOST_BYTES;

    json_break(json, "\n");
    json_open_object(json, "requests");
    json_number(json, "count", report->requests.all.count);
    write_kinds(report, json);
    write_notes(report, &page, json);
    json_open_array(json, "slowest");
    for (size_t i = 0; i < report->stories.all.count; i++)
        if (!html_give_item(json, request_json(report, &page, &report->stories.all.items[i]),
                            limit))
            break;
    json_close_array(json);
    json_close_object(json);
}
