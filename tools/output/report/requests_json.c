/* Writes the slowest requests as JSON. */
#include "output/report/requests_report.h"

#include "output/report/slowest_path.h"
#include "output/report/slowest_reasons.h"
#include "output/request_words.h"
#include "output/values_json.h"
#include "replay/call_marks.h"

#include <stdlib.h>

static void write_name(const struct requests_page *page, struct json *json,
                       const struct request_kind *kind)
{
    json_string(json, "kind", request_source_name(kind->source));
    json_string(json, "name", function_name(page->functions, kind->function));
    json_string(json, "domain", function_domain(page->functions, kind->function));
}

static void write_percentile(struct json *json, const char *key, struct histogram *totals,
                             unsigned percent)
{
    if (totals->count)
        json_number(json, key,
                    percent == 100 ? totals->most : histogram_percentile(totals, percent));
    else
        json_null(json, key);
}

static void write_kind(const struct requests_page *page, struct json *json,
                       struct request_kind *kind)
{
    json_break(json, "\n  ");
    json_open_object(json, NULL);
    write_name(page, json, kind);
    json_number(json, "whole", kind->totals.count);
    json_number(json, "partial", kind->partial);
    write_percentile(json, "median_ns", &kind->totals, 50);
    write_percentile(json, "p99_ns", &kind->totals, 99);
    write_percentile(json, "max_ns", &kind->totals, 100);
    json_number(json, "total_ns", kind->total);
    json_number(json, "queued_ns", kind->queued);
    json_number(json, "stalled_ns", kind->stalled);
    json_close_object(json);
}

static void write_part(const struct requests_page *page, struct json *json,
                       const struct piece_story *story, const struct piece_part *part,
                       bool has_waits)
{
    const struct shown_path path = {page->functions, &page->stories->paths, &story->sampled_paths,
                                    part->path};
    char words[MARKS_TEXT_SIZE];

    json_open_object(json, NULL);
    shown_path_write_names(path, json);
    shown_path_write_sampled(path, json);
    json_number(json, "self_ns", part->self);
    json_number(json, "calls", part->calls);
    json_string(json, "marks", marks_text(words, part->marks));
    values_write_json(json, "values", part->values);
    reasons_write_json(
        &(struct reasons_writer){&page->stories->activities, page->functions, .json = json},
        part->reasons);
    if (has_waits)
        split_write_json(json, part->self, part->off);
    json_close_object(json);
}

static void write_piece(const struct requests_page *page, struct json *json,
                        const struct piece_story *story)
{
    const struct request_piece *piece = story->piece;
    const struct request_place *place = &page->requests->places.items[piece->place];
    const bool has_waits = trace_has_waits(place->trace) && piece->function;
    char words[MARKS_TEXT_SIZE];

    json_break(json, "\n    ");
    json_open_object(json, NULL);
    json_string(json, "function",
                piece->function ? function_name(page->functions, piece->function) : "");
    json_number(json, "tid", place->thread->id.tid);
    json_string(json, "thread", place->thread->id.name);
    json_number(json, "queued_ns", story->queued);
    json_number(json, "queued_stalled_ns", story->queued_stalled);
    json_number(json, "start_ns", piece->start);
    json_number(json, "total_ns", piece_story_time(story));
    json_number(json, "parked_ns", story->parked);
    json_number(json, "stalled_ns", story->stalled);
    json_string(json, "marks", marks_text(words, piece->marks & (uint32_t)MARKS_OF_MERGED_CALLS));
    values_write_json(json, "values", story->values);
    json_open_array(json, "paths");
    for (size_t i = 0; i < story->parts.count; i++)
        if (piece_part_is_shown(story, i, page->most_paths))
            write_part(page, json, story, &story->parts.items[i], has_waits);
    json_close_array(json);
    if (has_waits)
        split_write_json(json, piece_story_time(story), story->off);
    json_close_object(json);
}

/* The released fields of `slowest` that a request has no other use for. Its paths are its pieces'.
 */
static void write_as_call(const struct requests_page *page, struct json *json,
                          const struct request *request)
{
    struct request_kind *kind = &page->requests->kinds.items[request->kind];
    const struct trace_thread *thread =
        page->requests->places.items[request_pieces(page->requests, request)->place].thread;

    json_string(json, "function", function_name(page->functions, kind->function));
    json_null(json, "argument");
    json_number(json, "tid", thread->id.tid);
    json_string(json, "thread", thread->id.name);
    write_percentile(json, "typical_ns", &kind->totals, 50);
    json_number(json, "whole_calls", kind->totals.count);
    json_open_array(json, "paths");
    json_close_array(json);
    json_number(json, "more_paths", 0);
    json_string(json, "typical_marks", "");
}

static void write_story(const struct requests_page *page, struct json *json,
                        const struct request_story *story)
{
    const struct request *request = story->request;
    const struct trace *trace = request_trace(page->requests, request);
    char *key = request_key_text(page->requests, request);
    char flaws[FLAWS_TEXT_SIZE];

    json_break(json, "\n  ");
    json_open_object(json, NULL);
    if (page->is_of_slowest)
        write_as_call(page, json, request);
    write_name(page, json, &page->requests->kinds.items[request->kind]);
    json_string(json, "key", key);
    json_string(json, "trace", trace->path);
    json_number(json, "pid", trace->header.pid);
    json_number(json, "start_ns", request->start);
    json_number(json, "total_ns", request_total(request));
    json_number(json, "queued_ns", request->queued);
    json_number(json, "stalled_ns", story->stalled);
    json_string(json, "marks", request_flaws_text(flaws, request->flaws));
    json_number(json, "more_pieces", request->piece_count - story->pieces.count);
    json_open_array(json, "pieces");
    for (size_t i = 0; i < story->pieces.count; i++)
        write_piece(page, json, &story->pieces.items[i]);
    json_close_array(json);
    json_close_object(json);
    free(key);
}

static void write_stories(const struct requests_page *page, struct json *json, const char *key)
{
    json_open_array(json, key);
    for (size_t i = 0; i < page->stories->all.count; i++)
        write_story(page, json, &page->stories->all.items[i]);
    json_close_array(json);
}

void requests_write_json(const struct requests_page *page, struct json *json, const char *key)
{
    const struct requests *requests = page->requests;

    if (page->is_of_slowest) {
        write_stories(page, json, key);
        return;
    }
    json_open_object(json, key);
    json_open_array(json, "kinds");
    for (size_t i = 0; i < requests->kinds.count; i++)
        if (requests->kinds.items[i].totals.count || requests->kinds.items[i].partial)
            write_kind(page, json, &requests->kinds.items[i]);
    json_close_array(json);
    json_break(json, "\n ");
    json_open_array(json, "begins");
    for (size_t i = 0; i < requests->openers.count; i++)
        json_string(json, NULL, function_name(page->functions, requests->openers.items[i]));
    json_close_array(json);
    json_number(json, "unnamed_calls", requests->unnamed_calls);
    json_number(json, "overtaken", requests->overtaken);
    write_stories(page, json, "requests");
    json_close_object(json);
}
