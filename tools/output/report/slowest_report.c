/* Writes the slowest calls as text or JSON. */
#include "output/report/slowest_report.h"

#include "output/report/function_label.h"
#include "output/report/slowest_path.h"
#include "output/report/slowest_reasons.h"
#include "output/report/slowest_values.h"
#include "output/values_json.h"
#include "replay/call_marks.h"
#include "replay/wait_text.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/shorten.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define REASONS_INDENT 4

struct writer {
    const struct slowest *slowest;
    struct functions *functions;
    size_t most_parts;
    FILE *output;
    struct json json;
    struct reasons_writer reasons;
};

static struct shown_path path_of(const struct writer *writer, const struct slow_call *slow,
                                 const struct slow_part *part)
{
    return (struct shown_path){writer->functions, &writer->slowest->paths, &slow->sampled_paths,
                               part->path};
}

/* What the time that it is ranked by was spent on. */
static const char *part_spent(char buffer[SPENT_TEXT_SIZE], const struct slow_call *slow,
                              const struct slow_part *part)
{
    if (slow->is_usual || !(part->excess_running + off_time_sum(part->excess_off)))
        return spent_text(buffer, running_time(part->self, part->off), part->off);
    return spent_text(buffer, part->excess_running, part->excess_off);
}

static void write_table(struct writer *writer, const struct slow_call *slow,
                        const struct slow_part *parts, size_t count, FILE *output)
{
    const bool compares = !slow->is_alone;
    const struct table_column columns[] = {
        {NULL, compares ? "excess" : NULL, TABLE_TIME},
        {NULL, "self", TABLE_TIME},
        {NULL, compares ? "typical" : NULL, TABLE_TIME},
        {NULL, "calls", TABLE_NUMBER},
        {NULL, compares ? "typical" : NULL, TABLE_NUMBER},
        {NULL, slow->has_waits ? "spent" : NULL, TABLE_STRING},
        {NULL, "path", TABLE_NAME},
    };
    struct table *table = table_start(output, TABLE_TEXT, columns, SLED_COUNT(columns));
    char spent[SPENT_TEXT_SIZE];

    table_fit(table, shorten_terminal_width(writer->output));
    for (size_t i = 0; i < count; i++) {
        const struct slow_part *part = &parts[i];
        char *path = shown_path_text(path_of(writer, slow, part), 0, &writer->reasons.style);
        char *label = label_make("", "", path, "", part->marks);
        const union table_cell cells[] = {
            {.number = slow_part_excess(part)},
            {.number = part->self},
            {.number = part->typical_self},
            {.number = part->calls},
            {.number = part->typical_calls},
            {.string = part_spent(spent, slow, part)},
            {.string = label},
        };

        table_row(table, cells);
        free(label);
        free(path);
    }
    table_finish(table);
}

/* Each path's values and reasons go under its row. */
static void write_text_parts(struct writer *writer, const struct slow_call *slow,
                             const struct slow_part *parts, size_t count)
{
    struct xalloc_stream stream;

    write_table(writer, slow, parts, count, xalloc_stream_open(&stream));

    char *table = xalloc_stream_close(&stream);
    const char *row = listing_copy_line(writer->output, table);
    const struct slow_part *shown = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct slow_part *valued = slowest_valued_part(writer->slowest, slow, &parts[i]);

        row = listing_copy_line(writer->output, row);
        if (valued && valued != shown)
            slowest_write_callee(writer->output, writer->functions, shown = valued,
                                 &writer->reasons.style);
        reasons_write_text(&writer->reasons, parts[i].reasons, parts[i].self, REASONS_INDENT);
    }
    free(table);
    if (slow->ranked > count && slow->preemption != PREEMPTED_ONLY)
        fprintf(writer->output, "and %zu more; see --paths\n", slow->ranked - count);
}

static void write_preemption(FILE *output, const struct slow_call *slow)
{
    static const char *const verdicts[] = {
        [PREEMPTED_PARTLY] = "it was slow partly because it was preempted",
        [PREEMPTED_MOSTLY] = "it was slow mostly because it was preempted",
        [PREEMPTED_ONLY] = "it was slow because it was preempted, not because of its own code",
    };
    char time[TABLE_CELL_SIZE];

    if (slow->preemption == PREEMPTED_LITTLE)
        return;
    fprintf(output, "%s: for %s it was ready to run, but had no processor\n%s\n",
            verdicts[slow->preemption],
            table_format_time(time, slow->off.preempted - slow->idle_off.preempted),
            slow->preemption == PREEMPTED_ONLY
                ? "look for other load on the machine, or a limit on the process's share of it"
                : "these paths are ranked without that time");
}

/* A thread that waits gives its processor up and must queue for it again, so the place can matter.
 */
static void write_place_of_preemption(struct writer *writer, const struct slow_call *slow)
{
    const struct slow_part *preempted = slow->parts.items, *waited = slow->parts.items;

    for (size_t i = 1; i < slow->parts.count; i++) {
        const struct slow_part *part = &slow->parts.items[i];

        preempted = part->off.preempted > preempted->off.preempted ? part : preempted;
        waited = part->off.waiting > waited->off.waiting ? part : waited;
    }

    const struct slow_part parts[] = {*preempted, *waited};

    fprintf(writer->output, "this is where it was preempted most%s\n",
            waited->off.waiting ? ", and where it waited most" : "");
    write_text_parts(writer, slow, parts, waited->off.waiting && waited != preempted ? 2 : 1);
}

static void write_length(FILE *output, const struct slow_call *slow)
{
    /* A piece of a call has lost its start to another chosen call. */
    const uint32_t marks = slow->marks | (slow->call.origin ? MARK_INHERITED : 0);
    char time[TABLE_CELL_SIZE];

    table_format_time(time, slow->call.total);
    if (slow->call.ending == CALL_UNENDED)
        fputs(" took an unknown time", output);
    else
        fprintf(output, " took %s%s%s", marks_bound_text(marks), time,
                slow->call.ending == CALL_MAYBE_OPEN ? " so far" : "");
}

/* Why its time is not exact, where its marks alone would not say. */
static void write_reason(FILE *output, const struct slow_call *slow)
{
    char time[TABLE_CELL_SIZE];

    switch (slow->call.ending) {
    case CALL_JUMPED:
        fputs("\nit is timed only up to its tail call", output);
        return;
    case CALL_LAPSED:
    case CALL_MAYBE_OPEN:
        fprintf(output,
                "\nit jumped to untraced code, and may have ended at any time in its last %s",
                table_format_time(time, slow->call.disputed));
        return;
    case CALL_UNENDED:
        fputs("\nthe trace breaks off without its end", output);
        if (slow->call.total)
            fprintf(output, ", %s after its start", table_format_time(time, slow->call.total));
        return;
    default:
        return;
    }
}

static void write_text_heading(struct writer *writer, const struct slow_call *slow, size_t rank)
{
    FILE *output = writer->output;
    char time[TABLE_CELL_SIZE], words[MARKS_TEXT_SIZE], argument[ARGUMENT_TEXT_SIZE];
    char split[SPLIT_TEXT_SIZE];

    fprintf(output, "%zu. ", rank);
    slowest_write_call(output, writer->functions, slow->call.function, slow->values,
                       &writer->reasons.style);
    write_length(output, slow);
    if (slow->has_waits && slow->call.ending != CALL_UNENDED)
        fprintf(output, ": %s", split_text(split, slow->call.total, slow->off));
    if (slow->call.values.has_argument)
        fprintf(output, ", with argument %s", argument_text(argument, &slow->call));
    if (slow->marks)
        fprintf(output, "  [%s]", marks_text(words, slow->marks));
    fprintf(output, "\nat %s s in process %" PRIu32 ", thread %" PRIu32 " (",
            table_format_seconds(time, slow->call.start), slow->trace->header.pid,
            slow->thread->id.tid);
    escape_terminal(output, slow->thread->id.name);
    fputs("), in ", output);
    escape_terminal(output, slow->trace->path);
    write_reason(output, slow);
    if (slow->call.stalled)
        fprintf(output, "\nthe recorder stalled it for a further %s",
                table_format_time(time, slow->call.stalled));
    if (slow->idle)
        fprintf(output, "\n%s of it was idle, which is left out below",
                table_format_time(time, slow->idle));
    if (slow->is_alone)
        fputs("\nno other whole call to compare it with", output);
    else
        fprintf(output, "\na typical call takes %s%s (the median of %" PRIu64 ")",
                marks_bound_text(slow->peer_marks), table_format_time(time, slow->median),
                slow->peers);
    if ((slow->is_alone || slow->is_usual) && slow->call.ending != CALL_UNENDED &&
        slow->preemption != PREEMPTED_ONLY)
        fprintf(output, "%s, so this is where all its time went",
                slow->is_usual ? ", which is not much less" : "");
    fputc('\n', output);
}

static void write_text(struct writer *writer, const struct slow_call *slow, size_t rank)
{
    if (rank > 1)
        fputc('\n', writer->output);
    write_text_heading(writer, slow, rank);
    write_preemption(writer->output, slow);
    if (slow->preemption == PREEMPTED_ONLY)
        write_place_of_preemption(writer, slow);
    else if (slow->ranked)
        write_text_parts(writer, slow, slow->parts.items, MIN(slow->ranked, writer->most_parts));
    else if (!slow->is_alone && slow->call.ending != CALL_UNENDED)
        fputs("it spent no more than that on any path\n", writer->output);
}

static void write_if_known(struct json *json, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        json_number(json, key, number);
    else
        json_null(json, key);
}

static void write_json_part(struct writer *writer, const struct slow_call *slow,
                            const struct slow_part *part)
{
    struct json *json = &writer->json;
    const struct slow_part *valued = slowest_valued_part(writer->slowest, slow, part);
    const bool compares = !slow->is_alone;
    char words[MARKS_TEXT_SIZE], spent[SPENT_TEXT_SIZE];

    json_break(json, "\n    ");
    json_open_object(json, NULL);
    shown_path_write_names(path_of(writer, slow, part), json);
    write_if_known(json, "excess_ns", compares, slow_part_excess(part));
    json_number(json, "self_ns", part->self);
    write_if_known(json, "typical_self_ns", compares, part->typical_self);
    json_number(json, "calls", part->calls);
    write_if_known(json, "typical_calls", compares, part->typical_calls);
    json_string(json, "marks", marks_text(words, part->marks));
    if (slow->has_waits || slow->sampled_paths.count)
        shown_path_write_sampled(path_of(writer, slow, part), json);
    if (slow->has_waits) {
        json_string(json, "spent", part_spent(spent, slow, part));
        split_write_json(json, part->self, part->off);
        reasons_write_json(&writer->reasons, part->reasons);
    }
    if (valued)
        slowest_write_callee_json(json, writer->functions, valued);
    json_close_object(json);
}

static void write_json_waits(struct json *json, const struct slow_call *slow)
{
    static const char *const shares[] = {
        [PREEMPTED_LITTLE] = "little",
        [PREEMPTED_PARTLY] = "partly",
        [PREEMPTED_MOSTLY] = "mostly",
        [PREEMPTED_ONLY] = "only",
    };

    if (slow->has_waits || slow->idle)
        json_number(json, "idle_ns", slow->idle);
    if (!slow->has_waits)
        return;
    split_write_json(json, slow->call.total, slow->off);
    json_string(json, "preemption", shares[slow->preemption]);
}

static void write_json(struct writer *writer, const struct slow_call *slow, size_t rank)
{
    struct json *json = &writer->json;
    const size_t parts = MIN(slow->ranked, writer->most_parts);
    char words[MARKS_TEXT_SIZE], argument[ARGUMENT_TEXT_SIZE];

    if (rank == 1)
        json_open_array(json, NULL);
    json_break(json, "\n  ");
    json_open_object(json, NULL);
    json_string(json, "function", function_name(writer->functions, slow->call.function));
    if (slow->call.values.has_argument)
        json_string(json, "argument", argument_text(argument, &slow->call));
    else
        json_null(json, "argument");
    json_string(json, "trace", slow->trace->path);
    json_number(json, "pid", slow->trace->header.pid);
    json_number(json, "tid", slow->thread->id.tid);
    json_string(json, "thread", slow->thread->id.name);
    json_number(json, "start_ns", slow->call.start);
    json_number(json, "total_ns", slow->call.total);
    json_number(json, "stalled_ns", slow->call.stalled);
    write_if_known(json, "typical_ns", !slow->is_alone, slow->median);
    json_number(json, "whole_calls", slow->peers);
    json_string(json, "marks", marks_text(words, slow->marks));
    json_open_array(json, "paths");
    for (size_t i = 0; i < parts; i++)
        write_json_part(writer, slow, &slow->parts.items[i]);
    json_close_array(json);
    json_number(json, "more_paths", slow->ranked - parts);
    json_string(json, "typical_marks", marks_text(words, slow->is_alone ? 0 : slow->peer_marks));
    write_json_waits(json, slow);
    if (trace_has_values(slow->trace))
        values_write_json(json, "values", slow->values);
    json_close_object(json);
    if (rank == writer->slowest->calls.count)
        fputs("\n]\n", writer->output);
}

void slowest_write(const struct slowest *slowest, struct functions *functions,
                   struct slowest_layout layout, FILE *output)
{
    struct writer writer = {
        .slowest = slowest,
        .functions = functions,
        .most_parts = layout.most_parts,
        .output = output,
        .json = {output, .is_spaced = true},
        .reasons = {&slowest->activities,
                    functions,
                    output,
                    &writer.json,
                    {.has_full_names = layout.has_full_names}},
    };

    for (size_t i = 0; i < slowest->calls.count; i++) {
        (layout.format == TABLE_TEXT ? write_text : write_json)(&writer, &slowest->calls.items[i],
                                                                i + 1);
        cli_check_output(output);
    }
    shortener_free(&writer.reasons.style.names);
    if (writer.reasons.style.has_sampled_sign)
        fputs(SAMPLED_LEGEND, output);

    const struct slow_call *last = &slowest->calls.items[slowest->calls.count - 1];

    if (last->call.ending == CALL_UNENDED && last->peers)
        cli_warn("note: calls of unknown length come first; raise --top to see those that ended");
}
