/* Writes the page's figures as JSON, whose types page/data.js gives. Every part but the slow calls
   has a bound, and together those are under MOST_BYTES; the slow calls take what is left. */
#include "output/html/html_data.h"

#include "output/export_names.h"
#include "replay/call_marks.h"
#include "util/escape.h"
#include "util/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_BYTES = 4500000,
    NAME_BYTES = 1000000, /* for all of the functions */
    LABEL_BYTES = 100,
    PATH_BYTES = 400,
    NOTICE_BYTES = 1000,
    MOST_NOTICES = 40,
    MOST_TRACES = 20,
    HISTOGRAM_BINS = 24,
};

/* The most that a byte takes once it is escaped. */
static size_t escaped_size(char byte)
{
    return byte >= ' ' && byte <= '~' && !strchr("\"\\<", byte) ? 1 : strlen("\\u003c");
}

/* A string that reads as it would in a terminal. Returns whether it had to be shortened. */
static bool write_text(FILE *output, const char *text, size_t most_bytes)
{
    size_t length = 0;

    for (size_t size = 0; text[length] && (size += escaped_size(text[length])) <= most_bytes;)
        length++;
    for (int i = 0; i < 3 && length && (text[length] & 0xc0) == 0x80; i++)
        length--;

    char *kept = xalloc_format("%.*s%s", (int)length, text, text[length] ? "…" : "");
    char *shown = export_spell(escape_terminal, kept);

    escape_json(output, shown);
    free(shown);
    free(kept);
    return text[length] != '\0';
}

static void write_traces(const struct traces *traces, FILE *output)
{
    size_t threads = 0, profiles = 0;

    fputs("\"traces\":[", output);
    for (size_t i = 0; i < traces->count; i++) {
        threads += traces->all[i].threads.count;
        profiles += trace_is_profile(&traces->all[i]);
        if (i < MOST_TRACES) {
            fputs(i ? "," : "", output);
            write_text(output, basename(traces->all[i].path), PATH_BYTES);
        }
    }
    fprintf(output,
            "],\"traceCount\":%zu,\"profiles\":%zu,\"threads\":%zu,\"duration\":%" PRIu64 ",\n",
            traces->count, profiles, threads, traces_duration(traces));
    fprintf(output, "\"callCost\":%" PRIu64 ",\n", traces_call_cost(traces));
}

/* The worst come first, so that they are the last to be left out. */
static void write_notices(const struct traces *traces, FILE *output)
{
    size_t all = 0, written = 0;

    fputs("\"notices\":[", output);
    for (enum trace_state state = TRACE_STATE_COUNT; state--;) {
        for (const struct trace *trace = traces->all; trace < traces->all + traces->count;
             trace++) {
            const size_t count = trace->notices.counts[state];

            all += count;
            for (size_t i = 0; i < MIN(count, NOTICES_KEPT) && written < MOST_NOTICES; i++) {
                fprintf(output, "%s[\"%s\",", written++ ? "," : "",
                        state == TRACE_WHOLE ? "note" : trace_state_name(state));
                write_text(output, basename(trace->path), PATH_BYTES);
                fputc(',', output);
                write_text(output, trace->notices.texts[state][i], NOTICE_BYTES);
                fputc(']', output);
            }
        }
    }
    fprintf(output, "],\"noticesLeftOut\":%zu,\"cautions\":[", all - written);
    for (size_t i = 0; i < MIN(traces->cautions.count, MOST_NOTICES); i++) {
        fputs(i ? "," : "", output);
        write_text(output, traces->cautions.items[i], NOTICE_BYTES);
    }
    fputs("],\n", output);
}

static void write_cut_time(const char *option, uint64_t ns, FILE *output)
{
    char text[TABLE_CELL_SIZE];

    fprintf(output, ",\"--%s=%s\"", option, table_format_time(text, ns));
}

static void write_cut_list(const char *option, const char *list, FILE *output)
{
    char *text = xalloc_format("--%s=%s", option, list);

    fputc(',', output);
    write_text(output, text, PATH_BYTES);
    free(text);
}

/* The page may be read by someone who never saw the command. */
static void write_cuts(const struct filter *filter, FILE *output)
{
    fputs("\"cuts\":[\"\"", output);
    if (filter->threads)
        write_cut_list("thread", filter->threads, output);
    if (filter->under)
        write_cut_list("under", filter->under, output);
    if (filter->from)
        write_cut_time("from", filter->from, output);
    if (filter->to != UINT64_MAX)
        write_cut_time("to", filter->to, output);
    if (filter->min_time)
        write_cut_time("min-time", filter->min_time, output);
    if (filter->depth != FILTER_ANY_DEPTH)
        fprintf(output, ",\"--depth=%u\"", filter->depth);
    fputs("],\n", output);
}

static void write_marks(FILE *output)
{
    char words[MARKS_TEXT_SIZE];

    fputs("\"marks\":[\"\"", output);
    for (uint32_t mark = 2; mark <= MARK_LAST; mark *= 2)
        fprintf(output, ",\"%s\"", marks_text(words, mark));
    fputs("],\n", output);
}

static uint32_t row_marks(const struct overview *report, uint32_t row)
{
    if (row == HTML_MIXED || row == OVERVIEW_OTHER_FUNCTIONS)
        return 0;
    return function_marks(&report->traces->functions, report->rows.items[row].sums.function);
}

static void write_durations(struct histogram *durations, FILE *output)
{
    uint64_t bins[HISTOGRAM_BINS];

    if (!durations->count)
        return;
    fprintf(output,
            ",\"min\":%" PRIu64 ",\"p50\":%" PRIu64 ",\"p90\":%" PRIu64 ",\"p99\":%" PRIu64
            ",\"max\":%" PRIu64 ",\"bins\":",
            durations->least, histogram_percentile(durations, 50),
            histogram_percentile(durations, 90), histogram_percentile(durations, 99),
            durations->most);
    histogram_spread(durations, bins, HISTOGRAM_BINS);
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        fprintf(output, "%c%" PRIu64, i ? ',' : '[', bins[i]);
    fputc(']', output);
}

static void write_place(const struct functions *functions, uint32_t index, FILE *output)
{
    const struct function *function = &functions->all.items[index];

    fprintf(output, ",\"kind\":\"%s\",\"place\":", function_kind_name(function->kind));
    write_text(output,
               !function_is_code(function)
                   ? function_domain(functions, index)
                   : basename(functions->binaries.items[function->binary].path),
               LABEL_BYTES);
}

static void write_rows(struct overview *report, FILE *output)
{
    struct functions *functions = &report->traces->functions;
    size_t shortened = 0;

    fputs("\"rows\":[{\"name\":\"[other functions]\",\"kind\":\"function\",\"place\":\"\","
          "\"calls\":0,\"total\":0,\"self\":0,\"marks\":0}",
          output);
    for (uint32_t i = 1; i < report->rows.count; i++) {
        struct tally_row *row = &report->rows.items[i].sums;

        fputs(",\n{\"name\":", output);
        shortened += write_text(output, function_name(functions, row->function),
                                NAME_BYTES / report->rows.count);
        write_place(functions, row->function, output);
        fprintf(output,
                ",\"calls\":%" PRIu64 ",\"total\":%" PRIu64 ",\"self\":%" PRIu64 ",\"marks\":%u",
                row->calls, row->total, row->self,
                (row->marks | doubt_marks(row->doubt, row->self) | row_marks(report, i)) &
                    (uint32_t)MARKS_OF_MERGED_CALLS);
        write_durations(&row->durations, output);
        fputc('}', output);
    }
    fprintf(output, "],\"functionsLeftOut\":%zu,\"namesShortened\":%zu,\n",
            report->functions_left_out, shortened);
}

static void write_flame(const struct overview *report, FILE *output)
{
    const struct flame *flame = &report->flame;

    fputs("\"paths\":[", output);
    for (size_t i = 0; i < flame->nodes.count; i++) {
        const struct html_node *node = &flame->nodes.items[i];

        if (!i || node->level)
            fprintf(output, "%s[%zu,%u,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%u,%d]", i ? "," : "",
                    i, node->parent, node->row, node->calls, node->total, node->self,
                    (node->marks | doubt_marks(node->doubt, node->self) |
                     row_marks(report, node->row)) &
                        (uint32_t)MARKS_OF_MERGED_CALLS,
                    node->has_folded);
    }
    fprintf(output, "],\"cutAtLevel\":%d,\"pathsTrimmed\":%d,\"pathsForgotten\":%d,\n",
            flame->is_cut ? FLAME_LEVELS : 0, flame->is_trimmed, flame->has_forgot);
}

static void write_timeline(const struct overview *report, const struct overview_slow_call *slow,
                           FILE *output)
{
    const struct timeline *timeline = &slow->timeline;

    fprintf(output, ",\"grain\":%" PRIu64 ",\"cutAtLevel\":%d,\"bars\":[", timeline->grain,
            timeline->is_cut ? TIMELINE_LEVELS : 0);
    for (size_t i = 0; i < timeline->bars.count; i++) {
        const struct html_bar *bar = &timeline->bars.items[i];

        fprintf(output, "%s[%d,%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%u,%d]",
                i ? "," : "", bar->level, (int32_t)bar->row, bar->start - slow->call.start,
                bar->end - bar->start, bar->total, bar->calls,
                bar->marks | row_marks(report, bar->row), bar->has_folded);
    }
    fputc(']', output);
}

static void write_slow_call(const struct overview *report, uint32_t row,
                            const struct overview_slow_call *slow, FILE *output)
{
    const struct call *call = &slow->call;
    const char *bound =
        call->ending == CALL_UNENDED ? "unknown" : marks_bound_text(call_marks(call));
    char argument[ARGUMENT_TEXT_SIZE];

    fprintf(output,
            "{\"row\":%u,\"start\":%" PRIu64 ",\"length\":%" PRIu64 ",\"total\":%" PRIu64
            ",\"duration\":%" PRIu64
            ",\"bound\":\"%s\",\"marks\":%u,\"argument\":\"%s\",\"pid\":%u,"
            "\"tid\":%u,\"thread\":",
            row, call->start, call->end - call->start, call->total, call_duration(call), bound,
            call_marks(call) | row_marks(report, row), argument_text(argument, call),
            slow->trace->header.pid, slow->thread->id.tid);
    write_text(output, slow->thread->id.name, LABEL_BYTES);
    fprintf(output, ",\"stalled\":%" PRIu64, call->stalled);
    write_timeline(report, slow, output);
    fputc('}', output);
}

/* Every function's slowest call goes before any function's second slowest. */
static void write_slow_calls(const struct overview *report, FILE *output)
{
    size_t written = 0, left_out = 0;

    fputs("\"slowCalls\":[", output);
    for (uint32_t rank = 0; rank < OVERVIEW_SLOW_CALLS; rank++) {
        for (size_t i = 0; i < report->timed.count; i++) {
            const struct overview_row *row = &report->rows.items[report->timed.items[i]];

            if (rank >= row->slow_count)
                continue;
            if (ftell(output) > MOST_BYTES || !row->slowest[rank].is_drawn) {
                left_out++;
                continue;
            }
            fputs(written++ ? ",\n" : "", output);
            write_slow_call(report, report->timed.items[i], &row->slowest[rank], output);
        }
    }
    fprintf(output, "],\"slowCallsLeftOut\":%zu,\"timedLeftOut\":%zu", left_out,
            report->timed_left_out);
}

void html_write_data(struct overview *report, FILE *output)
{
    fputc('{', output);
    write_traces(report->traces, output);
    write_notices(report->traces, output);
    write_cuts(&report->traces->filter, output);
    write_marks(output);
    write_rows(report, output);
    write_flame(report, output);
    write_slow_calls(report, output);
    fputc('}', output);
}
