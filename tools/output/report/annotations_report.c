/* The listing of every annotation, in order of time. Rows are written as they come. */
#include "output/report/report.h"

#include "replay/annotation.h"
#include "util/cli.h"
#include "util/escape.h"

#include <inttypes.h>

#define KIND_SIZE 32

struct listing {
    struct call_sink sink;
    struct functions *functions;
    FILE *output;
    struct table *table; /* NULL for text */
};

struct line {
    char kind[KIND_SIZE];
    uint32_t tid;
    const char *domain, *name, *scope, *owner;
    struct value value;
    uint64_t duration;
    bool has_duration;
};

static const struct table_column columns[] = {
    {"time_ns", NULL, TABLE_TIME},  {"pid", NULL, TABLE_NUMBER},
    {"tid", NULL, TABLE_NUMBER},    {"kind", NULL, TABLE_STRING},
    {"domain", NULL, TABLE_STRING}, {"name", NULL, TABLE_STRING},
    {"scope", NULL, TABLE_STRING},  {"owner", NULL, TABLE_STRING},
    {"value", NULL, TABLE_VALUE},   {"duration_ns", NULL, TABLE_VALUE},
};

static void name_kind(char text[KIND_SIZE], const struct annotation *annotation,
                      enum function_kind of)
{
    static const char *const words[] = {
        [ANNOTATION_BEGIN] = "_begin",    [ANNOTATION_END] = "_end",
        [ANNOTATION_SPAN] = "",           [ANNOTATION_MARKER] = "marker",
        [ANNOTATION_COUNTER] = "counter", [ANNOTATION_METADATA] = "metadata",
        [ANNOTATION_PAUSE] = "pause",     [ANNOTATION_RESUME] = "resume",
        [ANNOTATION_IGNORE] = "ignore",   [ANNOTATION_JIT] = "jit_",
    };

    snprintf(text, KIND_SIZE, "%s%s%s",
             annotation->kind <= ANNOTATION_SPAN ? function_kind_name(of) : "",
             words[annotation->kind], annotation->jit ? jit_change_name(annotation->jit) : "");
}

static struct line describe(struct functions *functions, const struct annotation *annotation)
{
    const struct function *function = &functions->all.items[annotation->function];
    struct line line = {
        .tid = annotation->track ? annotation->track->thread->id.tid : 0,
        .domain = function_domain(functions, annotation->function),
        .name = annotation->jit ? annotation->jit->name : function->linker_name,
        .scope = annotation_scope_name(annotation->scope),
        .owner = functions->all.items[annotation->owner].linker_name,
        .value = annotation->value,
        .duration = annotation->end - annotation->start,
        .has_duration = annotation->first_track != NULL,
    };

    name_kind(line.kind, annotation, function->kind);
    return line;
}

static void write_row(struct table *table, const struct annotation *annotation,
                      const struct line *line)
{
    const struct value duration = value_if(line->has_duration, &line->duration);

    table_row(table, (const union table_cell[]){
                         {.number = annotation->time},
                         {.number = annotation->trace->header.pid},
                         {.number = line->tid},
                         {.string = line->kind},
                         {.string = line->domain},
                         {.string = line->name},
                         {.string = line->scope},
                         {.string = line->owner},
                         {.value = &line->value},
                         {.value = &duration},
                     });
}

static void write_part(FILE *output, const char *before, const char *text, const char *after)
{
    if (!*text)
        return;
    fputs(before, output);
    escape_terminal(output, text);
    fputs(after, output);
}

static void write_text(FILE *output, const struct annotation *annotation, const struct line *line)
{
    char time[TABLE_CELL_SIZE];

    fprintf(output, "%16s  %7" PRIu32 "  %7" PRIu32 "  %-*s",
            table_format_seconds(time, annotation->time), annotation->trace->header.pid, line->tid,
            *line->domain || *line->name ? 18 : 0, line->kind);
    write_part(output, "", line->domain, ": ");
    escape_terminal(output, line->name);
    fputs(line->value.type ? " = " : "", output);
    value_write(output, &line->value, escape_terminal);
    write_part(output, "  [", line->scope, *line->owner ? " " : "]");
    write_part(output, "", line->owner, "]");
    if (line->has_duration)
        fprintf(output, "  (%s)", table_format_time(time, line->duration));
    fputc('\n', output);
    cli_check_output(output);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct listing *listing = (struct listing *)sink;

    if (annotation->kind == ANNOTATION_NO_END || annotation->kind == ANNOTATION_NO_RESUME)
        return;

    const struct line line = describe(listing->functions, annotation);

    if (listing->table)
        write_row(listing->table, annotation, &line);
    else
        write_text(listing->output, annotation, &line);
}

void report_annotations(struct traces *traces, enum table_format format, FILE *output)
{
    struct listing listing = {
        {.annotate = annotate, .lists_tasks = true}, &traces->functions, output, NULL};

    if (format == TABLE_TEXT)
        fprintf(output, "%16s  %7s  %7s  %-18s%s\n", "seconds", "pid", "tid", "kind", "annotation");
    else
        listing.table = table_start(output, format, columns, SLED_COUNT(columns));
    traces_replay(traces, &listing.sink);
    if (listing.table)
        table_finish(listing.table);
}
