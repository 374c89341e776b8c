/* Writes the slowest calls as text or JSON. */
#include "output/report/slowest_report.h"

#include "output/report/function_label.h"
#include "replay/call_marks.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Text shows only the two ends of a longer path. */
#define END_LENGTH ((size_t)6)

struct writer {
    const struct slowest *slowest;
    struct functions *functions;
    size_t most_parts;
    FILE *output;
    struct json json;
    ARRAY(const char *) names; /* of one path, the innermost first */
};

static void list_names(struct writer *writer, uint32_t path)
{
    const struct slow_path *paths = slowest_path(writer->slowest, 0);

    writer->names.count = 0;
    do {
        *ARRAY_PUSH(&writer->names) = function_name(writer->functions, paths[path].link.key);
        path = paths[path].link.parent;
    } while (path);
}

/* "main > parse > next". The caller frees it. */
static char *path_text(struct writer *writer, uint32_t path)
{
    list_names(writer, path);

    size_t left = writer->names.count - 1;
    const size_t last_of_start = left > 2 * END_LENGTH ? left + 1 - END_LENGTH : 0;
    char *text = xalloc_string(writer->names.items[left]);

    while (left) {
        char *before = text;

        if (left == last_of_start) {
            text = xalloc_format("%s > (%zu more)", before, left - END_LENGTH);
            left = END_LENGTH;
        } else {
            text = xalloc_format("%s > %s", before, writer->names.items[--left]);
        }
        free(before);
    }
    return text;
}

static void write_text_parts(struct writer *writer, const struct slow_call *slow)
{
    const bool compares = !slow->is_alone;
    const struct table_column columns[] = {
        {NULL, compares ? "excess" : NULL, TABLE_TIME},    {NULL, "self", TABLE_TIME},
        {NULL, compares ? "typical" : NULL, TABLE_TIME},   {NULL, "calls", TABLE_NUMBER},
        {NULL, compares ? "typical" : NULL, TABLE_NUMBER}, {NULL, "path", TABLE_NAME},
    };
    struct table *table = table_start(writer->output, TABLE_TEXT, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < MIN(slow->parts.count, writer->most_parts); i++) {
        const struct slow_part *part = &slow->parts.items[i];
        char *path = path_text(writer, part->path);
        char *label = label_make("", "", path, "", part->marks);
        const union table_cell cells[] = {
            {.number = part->self - part->typical_self},
            {.number = part->self},
            {.number = part->typical_self},
            {.number = part->calls},
            {.number = part->typical_calls},
            {.string = label},
        };

        table_row(table, cells);
        free(label);
        free(path);
    }
    table_finish(table);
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

    fprintf(output, "%zu. ", rank);
    escape_terminal(output, function_name(writer->functions, slow->call.function));
    write_length(output, slow);
    if (slow->call.values.count)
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
    if (slow->is_alone)
        fprintf(output, "\nno other whole call to compare it with%s\n",
                slow->call.ending == CALL_UNENDED ? "" : ", so this is where all its time went");
    else
        fprintf(output, "\na typical call takes %s%s (the median of %" PRIu64 ")\n",
                marks_bound_text(slow->peer_marks), table_format_time(time, slow->median),
                slow->peers);
}

static void write_text(struct writer *writer, const struct slow_call *slow, size_t rank)
{
    if (rank > 1)
        fputc('\n', writer->output);
    write_text_heading(writer, slow, rank);
    if (slow->parts.count)
        write_text_parts(writer, slow);
    else if (!slow->is_alone && slow->call.ending != CALL_UNENDED)
        fputs("it spent no more than that on any path\n", writer->output);
    if (slow->parts.count > writer->most_parts)
        fprintf(writer->output, "and %zu more; see --paths\n",
                slow->parts.count - writer->most_parts);
}

static void write_if_known(struct json *json, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        json_number(json, key, number);
    else
        json_null(json, key);
}

static void write_json_part(struct writer *writer, const struct slow_part *part, bool compares)
{
    struct json *json = &writer->json;
    char words[MARKS_TEXT_SIZE];

    list_names(writer, part->path);
    json_break(json, "\n    ");
    json_open_object(json, NULL);
    json_open_array(json, "path");
    for (size_t left = writer->names.count; left--;)
        json_string(json, NULL, writer->names.items[left]);
    json_close_array(json);
    write_if_known(json, "excess_ns", compares, part->self - part->typical_self);
    json_number(json, "self_ns", part->self);
    write_if_known(json, "typical_self_ns", compares, part->typical_self);
    json_number(json, "calls", part->calls);
    write_if_known(json, "typical_calls", compares, part->typical_calls);
    json_string(json, "marks", marks_text(words, part->marks));
    json_close_object(json);
}

static void write_json(struct writer *writer, const struct slow_call *slow, size_t rank)
{
    struct json *json = &writer->json;
    const size_t parts = MIN(slow->parts.count, writer->most_parts);
    char words[MARKS_TEXT_SIZE], argument[ARGUMENT_TEXT_SIZE];

    if (rank == 1)
        json_open_array(json, NULL);
    json_break(json, "\n  ");
    json_open_object(json, NULL);
    json_string(json, "function", function_name(writer->functions, slow->call.function));
    if (slow->call.values.count)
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
        write_json_part(writer, &slow->parts.items[i], !slow->is_alone);
    json_close_array(json);
    json_number(json, "more_paths", slow->parts.count - parts);
    json_string(json, "typical_marks", marks_text(words, slow->is_alone ? 0 : slow->peer_marks));
    json_close_object(json);
    if (rank == writer->slowest->calls.count)
        fputs("\n]\n", writer->output);
}

void slowest_write(const struct slowest *slowest, struct functions *functions,
                   enum table_format format, size_t most_parts, FILE *output)
{
    struct writer writer = {
        .slowest = slowest,
        .functions = functions,
        .most_parts = most_parts,
        .output = output,
        .json = {output, .is_spaced = true},
    };

    for (size_t i = 0; i < slowest->calls.count; i++) {
        (format == TABLE_TEXT ? write_text : write_json)(&writer, &slowest->calls.items[i], i + 1);
        cli_check_output(output);
    }

    const struct slow_call *last = &slowest->calls.items[slowest->calls.count - 1];

    if (last->call.ending == CALL_UNENDED && last->peers)
        cli_warn("note: calls of unknown length come first; raise --top to see those that ended");
    free(writer.names.items);
}
