/* Writes the slowest requests as text. */
#include "output/report/requests_report.h"

#include "output/report/function_label.h"
#include "output/report/slowest_reasons.h"
#include "output/request_words.h"
#include "replay/call_marks.h"
#include "replay/value_text.h"
#include "replay/wait_text.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/table.h"
#include "util/plural.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define THREAD_HEADING "thread"

struct writer {
    const struct requests_page *page;
    FILE *output;
    struct reasons_writer reasons;
    struct table *table;
    ARRAY(const struct piece_part *) rows; /* of a story's table: the path that each has, or NULL */
};

static const char *name_of(struct writer *writer, uint32_t function)
{
    struct functions *functions = writer->page->functions;
    const char *name = function_name(functions, function);

    return writer->page->has_full_names || !function_is_code(&functions->all.items[function])
               ? name
               : shorten_to_bare(&writer->reasons.style.names, name);
}

static void write_kind(struct writer *writer, struct request_kind *kind)
{
    const bool has_whole = kind->totals.count;
    const char *domain = function_domain(writer->page->functions, kind->function);
    char *name =
        xalloc_format(*domain ? "%s  (in %s)" : "%s%s", name_of(writer, kind->function), domain);
    char share[TABLE_CELL_SIZE] = "-";

    if (kind->total)
        snprintf(share, sizeof share, "%5.1f%%",
                 100.0 * (double)kind->queued / (double)kind->total);

    const union table_cell cells[] = {
        {.number = kind->totals.count},
        {.number = kind->partial},
        {.number = has_whole ? histogram_percentile(&kind->totals, 50) : TABLE_NO_TIME},
        {.number = has_whole ? histogram_percentile(&kind->totals, 99) : TABLE_NO_TIME},
        {.number = has_whole ? kind->totals.most : TABLE_NO_TIME},
        {.string = share},
        {.string = request_source_name(kind->source)},
        {.string = name},
    };

    table_row(writer->table, cells);
    free(name);
}

static void write_kinds(struct writer *writer)
{
    static const struct table_column columns[] = {
        {NULL, "whole", TABLE_NUMBER}, {NULL, "partial", TABLE_NUMBER},
        {NULL, "median", TABLE_TIME},  {NULL, "p99", TABLE_TIME},
        {NULL, "max", TABLE_TIME},     {NULL, "queued", TABLE_STRING},
        {NULL, "kind", TABLE_STRING},  {NULL, "name", TABLE_NAME},
    };
    const struct requests *requests = writer->page->requests;

    writer->table = table_start(writer->output, TABLE_TEXT, columns, SLED_COUNT(columns));
    table_fit(writer->table, shorten_terminal_width(writer->output));
    for (size_t i = 0; i < requests->kinds.count; i++)
        if (requests->kinds.items[i].totals.count || requests->kinds.items[i].partial)
            write_kind(writer, &requests->kinds.items[i]);
    table_finish(writer->table);
}

static void write_stalls(struct writer *writer)
{
    const struct requests *requests = writer->page->requests;

    for (size_t i = 0; i < requests->kinds.count; i++) {
        const struct request_kind *kind = &requests->kinds.items[i];

        if (!doubt_is_material(kind->stalled, kind->total))
            continue;
        fprintf(writer->output, "the recorder stalled their threads for %.1f%% of the time of ",
                100.0 * (double)kind->stalled / (double)kind->total);
        escape_terminal(writer->output, name_of(writer, kind->function));
        fputs(", and these figures include that\n", writer->output);
    }
}

static void write_rule(struct writer *writer)
{
    const struct requests *requests = writer->page->requests;
    bool is_used = false, has_queued_spans = false;

    for (size_t i = 0; i < requests->kinds.count; i++) {
        const struct request_kind *kind = &requests->kinds.items[i];

        is_used |= kind->source == REQUEST_FOLLOWED;
        has_queued_spans |= kind->source == REQUEST_SPAN && kind->queued;
    }
    if (has_queued_spans)
        fputs("work between a span's two ends counts as queued, unless it is in the span's "
              "coroutine or follow= gives it the span's key\n",
              writer->output);
    if (!is_used)
        return;
    if (requests->rule == RULE_VALUE_ALONE) {
        fputs("all calls with one followed value are taken as one request; if values are used "
              "again, say where one begins with --begins=GLOB\n",
              writer->output);
        return;
    }
    fputs("a followed request is the calls with one value, from a call of ", writer->output);
    for (size_t i = 0; i < requests->openers.count; i++) {
        fputs(i ? " or " : "", writer->output);
        escape_terminal(writer->output, name_of(writer, requests->openers.items[i]));
    }
    fputs(" until the next; see --begins\n", writer->output);
}

static void write_summary(struct writer *writer, const struct request_story *story)
{
    const struct request *request = story->request;
    const struct requests *requests = writer->page->requests;
    const struct request_kind *kind = &requests->kinds.items[request->kind];
    FILE *output = writer->output;
    char time[TABLE_CELL_SIZE], flaws[FLAWS_TEXT_SIZE];
    char *key = request_key_text(requests, request);

    fprintf(output, "%s%s",
            kind->source == REQUEST_FOLLOWED ? "" : request_source_name(kind->source),
            kind->source == REQUEST_FOLLOWED ? "" : " ");
    escape_terminal(output, name_of(writer, kind->function));
    fputs(!*key ? "" : kind->source == REQUEST_SPAN ? " with key " : " with ", output);
    escape_terminal(output, key);
    fprintf(output, " took %s%s", request_bound_text(requests, request),
            table_format_time(time, request_total(request)));
    fprintf(output, ": %s %s, ", table_format_time(time, request->queued),
            request->flaws & REQUEST_GAPS ? "queued or not recorded" : "queued");
    fprintf(output, "%s in %" PRIu32 " piece%s",
            table_format_time(time, request_total(request) - request->queued), request->piece_count,
            plural(request->piece_count));
    if (doubt_is_material(story->stalled, request_total(request)))
        fprintf(output, "; the recorder stalled its threads for %s of that",
                table_format_time(time, story->stalled));
    if (request->flaws)
        fprintf(output, "  [%s]", request_flaws_text(flaws, request->flaws));
    free(key);
}

static void write_heading(struct writer *writer, const struct request_story *story, size_t rank)
{
    const struct trace *trace = request_trace(writer->page->requests, story->request);
    FILE *output = writer->output;
    char time[TABLE_CELL_SIZE];

    fprintf(output, "\n%zu. ", rank);
    write_summary(writer, story);
    fprintf(output, "\nat %s s in process %" PRIu32 ", in ",
            table_format_seconds(time, story->request->start), trace->header.pid);
    escape_terminal(output, trace->path);
    fputc('\n', output);
}

/* `after` is the time since the request began, or TABLE_NO_TIME. */
static void write_row(struct writer *writer, uint64_t after, uint64_t ns, const char *thread,
                      const char *what)
{
    char time[TABLE_CELL_SIZE] = "", padded[TABLE_CELL_SIZE + 8];

    if (after != TABLE_NO_TIME)
        table_format_time(time, after);
    snprintf(padded, sizeof padded, "%7s", time);
    *ARRAY_PUSH(&writer->rows) = NULL;
    table_row(writer->table,
              (const union table_cell[]){
                  {.string = padded}, {.number = ns}, {.string = thread}, {.string = what}});
}

static void write_queue(struct writer *writer, uint64_t until, uint64_t ns, uint64_t stalled)
{
    char time[TABLE_CELL_SIZE], text[2 * TABLE_CELL_SIZE + 64] = "(queued)";

    if (doubt_is_material(stalled, ns))
        snprintf(text, sizeof text, "(queued; the recorder stalled a thread for %s of it)",
                 table_format_time(time, stalled));
    if (ns)
        write_row(writer, until - ns, ns, "", text);
}

static void write_part(struct writer *writer, const struct piece_story *story,
                       const struct piece_part *part, bool has_waits)
{
    const struct shown_path path = {writer->page->functions, &writer->page->stories->paths,
                                    &story->sampled_paths, part->path};
    char spent[SPENT_TEXT_SIZE];
    char *names = shown_path_text(path, 0, &writer->reasons.style);
    char *values = value_list_spelling(part->values);
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    fputs(values, text);
    if (part->calls > 1)
        fprintf(text, *values ? ", the longest of %" PRIu64 " calls" : ", %" PRIu64 " calls",
                part->calls);
    if (has_waits)
        fprintf(text, ": %s", spent_text(spent, running_time(part->self, part->off), part->off));

    char *suffix = xalloc_stream_close(&stream);
    char *label = label_make("  ", "", names, suffix, part->marks);

    write_row(writer, TABLE_NO_TIME, part->self, "", label);
    writer->rows.items[writer->rows.count - 1] = part;
    free(label);
    free(suffix);
    free(values);
    free(names);
}

static char *piece_text(struct writer *writer, const struct piece_story *story, bool has_waits)
{
    const struct request_piece *piece = story->piece;
    char split[SPLIT_TEXT_SIZE], time[TABLE_CELL_SIZE], words[MARKS_TEXT_SIZE];
    char *values = value_list_spelling(story->values);
    const uint32_t marks = piece->marks & (uint32_t)MARKS_OF_MERGED_CALLS;
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    fprintf(text, "%s%s%s", piece->start == piece->end && piece->function ? "a moment in " : "",
            piece->function ? name_of(writer, piece->function) : "(no traced call)", values);
    if (has_waits && piece->function && piece->end > piece->start)
        fprintf(text, ": %s", split_text(split, piece_story_time(story), story->off));
    if (story->parked)
        fprintf(text, ", parked for %s", table_format_time(time, story->parked));
    if (story->stalled)
        fprintf(text, ", stalled by the recorder for %s", table_format_time(time, story->stalled));
    if (marks && piece->end > piece->start)
        fprintf(text, "  [%s]", marks_text(words, marks));
    free(values);
    return xalloc_stream_close(&stream);
}

bool requests_piece_says_more(const struct requests_page *page, const struct piece_story *story)
{
    const struct path_link *links = page->stories->paths.nodes;

    for (size_t i = 0; i < story->parts.count; i++)
        if ((links[story->parts.items[i].path].parent || story->parts.items[i].reasons ||
             story->parts.items[i].marks & MARK_UNSAMPLED) &&
            piece_part_is_shown(story, i, page->most_paths))
            return true;
    return false;
}

static void write_piece(struct writer *writer, const struct piece_story *story, uint64_t start)
{
    const struct request_piece *piece = story->piece;
    const struct request_place *place = &writer->page->requests->places.items[piece->place];
    const bool has_waits = trace_has_waits(place->trace);
    char *thread = xalloc_format("%" PRIu32 " (%s)", place->thread->id.tid, place->thread->id.name);
    char *what = piece_text(writer, story, has_waits);

    write_queue(writer, piece->start - start, story->queued, story->queued_stalled);
    write_row(writer, piece->start - start, piece->end - piece->start, thread, what);
    for (size_t i = 0,
                count = requests_piece_says_more(writer->page, story) ? story->parts.count : 0;
         i < count; i++)
        if (piece_part_is_shown(story, i, writer->page->most_paths))
            write_part(writer, story, &story->parts.items[i], has_waits);
    free(what);
    free(thread);
}

/* Each path's reasons go under its row. */
static void write_with_reasons(struct writer *writer, const char *table)
{
    const int indent = (int)(strstr(table, THREAD_HEADING) - table);
    const char *line = listing_copy_line(writer->output, table);

    for (size_t i = 0; i < writer->rows.count; i++) {
        const struct piece_part *part = writer->rows.items[i];

        line = listing_copy_line(writer->output, line);
        if (part)
            reasons_write_text(&writer->reasons, part->reasons, part->self, indent);
    }
    writer->rows.count = 0;
}

static void write_story(struct writer *writer, const struct request_story *story)
{
    static const struct table_column columns[] = {
        {NULL, "  after", TABLE_STRING},
        {NULL, "time", TABLE_TIME},
        {NULL, THREAD_HEADING, TABLE_STRING},
        {NULL, "piece, and its heaviest path", TABLE_STRING},
    };
    const struct request *request = story->request;
    struct xalloc_stream stream;

    writer->table =
        table_start(xalloc_stream_open(&stream), TABLE_TEXT, columns, SLED_COUNT(columns));
    for (size_t i = 0; i < story->pieces.count; i++)
        write_piece(writer, &story->pieces.items[i], request->start);
    write_queue(writer, request_total(request), story->queued_after, story->stalled_after);
    table_finish(writer->table);

    char *table = xalloc_stream_close(&stream);

    write_with_reasons(writer, table);
    free(table);
    if (story->pieces.count < request->piece_count)
        fprintf(writer->output, "and %zu lighter pieces among these; see --pieces\n",
                request->piece_count - story->pieces.count);
}

void requests_write_notes(const struct requests_page *page, FILE *output)
{
    struct writer writer = {page, .output = output};

    write_stalls(&writer);
    write_rule(&writer);
    shortener_free(&writer.reasons.style.names);
}

char *requests_summary_text(const struct requests_page *page, const struct request_story *story)
{
    struct xalloc_stream stream;
    struct writer writer = {page, .output = xalloc_stream_open(&stream)};

    write_summary(&writer, story);
    shortener_free(&writer.reasons.style.names);
    return xalloc_stream_close(&stream);
}

char *requests_piece_text(const struct requests_page *page, const struct piece_story *story)
{
    struct writer writer = {.page = page};
    const struct trace *trace = page->requests->places.items[story->piece->place].trace;
    char *text = piece_text(&writer, story, trace_has_waits(trace));

    shortener_free(&writer.reasons.style.names);
    return text;
}

void requests_write_text(const struct requests_page *page, FILE *output)
{
    struct writer writer = {page, output,
                            .reasons = {&page->stories->activities, page->functions, output,
                                        .style.has_full_names = page->has_full_names}};

    write_kinds(&writer);
    requests_write_notes(page, output);
    for (size_t i = 0; i < page->stories->all.count; i++) {
        write_heading(&writer, &page->stories->all.items[i], i + 1);
        write_story(&writer, &page->stories->all.items[i]);
        cli_check_output(output);
    }
    if (writer.reasons.style.has_sampled_sign)
        fputs(SAMPLED_LEGEND, output);
    free(writer.rows.items);
    shortener_free(&writer.reasons.style.names);
}
