/* Writes the slowest calls as text or JSON. */
#include "analysis/slowest.h"

#include "output/report/function_label.h"
#include "replay/call_marks.h"
#include "util/cli.h"
#include "util/escape.h"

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
    ARRAY(const char *) names; /* of one path, the innermost first */
};

static void list_names(struct writer *writer, uint32_t path)
{
    const struct slow_path *paths = writer->slowest->paths.items;

    writer->names.count = 0;
    do {
        *ARRAY_PUSH(&writer->names) = function_name(writer->functions, paths[path].function);
        path = paths[path].parent;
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

static void write_json_number(FILE *output, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        fprintf(output, ", \"%s\": %" PRIu64, key, number);
    else
        fprintf(output, ", \"%s\": null", key);
}

static void write_json_string(FILE *output, const char *key, const char *text)
{
    fprintf(output, ", \"%s\": ", key);
    escape_json(output, text);
}

static void write_json_part(struct writer *writer, const struct slow_part *part, bool compares)
{
    FILE *output = writer->output;
    char words[MARKS_TEXT_SIZE];

    list_names(writer, part->path);
    fputs("\n    {\"path\": [", output);
    for (size_t left = writer->names.count; left--;) {
        escape_json(output, writer->names.items[left]);
        fputs(left ? ", " : "]", output);
    }
    write_json_number(output, "excess_ns", compares, part->self - part->typical_self);
    write_json_number(output, "self_ns", true, part->self);
    write_json_number(output, "typical_self_ns", compares, part->typical_self);
    write_json_number(output, "calls", true, part->calls);
    write_json_number(output, "typical_calls", compares, part->typical_calls);
    write_json_string(output, "marks", marks_text(words, part->marks));
    fputc('}', output);
}

static void write_json(struct writer *writer, const struct slow_call *slow, size_t rank)
{
    FILE *output = writer->output;
    char words[MARKS_TEXT_SIZE], argument[ARGUMENT_TEXT_SIZE];

    fputs(rank > 1 ? ",\n  {\"function\": " : "[\n  {\"function\": ", output);
    escape_json(output, function_name(writer->functions, slow->call.function));
    if (slow->call.values.count)
        write_json_string(output, "argument", argument_text(argument, &slow->call));
    else
        fputs(", \"argument\": null", output);
    write_json_string(output, "trace", slow->trace->path);
    write_json_number(output, "pid", true, slow->trace->header.pid);
    write_json_number(output, "tid", true, slow->thread->id.tid);
    write_json_string(output, "thread", slow->thread->id.name);
    write_json_number(output, "start_ns", true, slow->call.start);
    write_json_number(output, "total_ns", true, slow->call.total);
    write_json_number(output, "stalled_ns", true, slow->call.stalled);
    write_json_number(output, "typical_ns", !slow->is_alone, slow->median);
    write_json_number(output, "whole_calls", true, slow->peers);
    write_json_string(output, "marks", marks_text(words, slow->marks));
    fputs(", \"paths\": [", output);
    for (size_t i = 0; i < MIN(slow->parts.count, writer->most_parts); i++) {
        fputs(i ? "," : "", output);
        write_json_part(writer, &slow->parts.items[i], !slow->is_alone);
    }
    fputc(']', output);
    write_json_number(output, "more_paths", true,
                      slow->parts.count - MIN(slow->parts.count, writer->most_parts));
    write_json_string(output, "typical_marks",
                      marks_text(words, slow->is_alone ? 0 : slow->peer_marks));
    fputs(rank == writer->slowest->calls.count ? "}\n]\n" : "}", output);
}

void slowest_write(const struct slowest *slowest, struct functions *functions,
                   enum table_format format, size_t most_parts, FILE *output)
{
    struct writer writer = {
        .slowest = slowest, .functions = functions, .most_parts = most_parts, .output = output};

    for (size_t i = 0; i < slowest->calls.count; i++) {
        (format == TABLE_TEXT ? write_text : write_json)(&writer, &slowest->calls.items[i], i + 1);
        cli_check_output(output);
    }

    const struct slow_call *last = &slowest->calls.items[slowest->calls.count - 1];

    if (last->call.ending == CALL_UNENDED && last->peers)
        cli_warn("note: calls of unknown length come first; raise --top to see those that ended");
    free(writer.names.items);
}
