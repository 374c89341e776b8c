/* Spans are written whole at their ends, since an event that never ends is only an instant. */
#include "output/chrome/chrome_annotations.h"

#include "util/cli.h"
#include "util/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Further metadata of one marker becomes events of its own, as does a repeated key. */
#define MOST_ARGUMENTS 64

struct argument {
    uint32_t key;
    char *json;
};

struct held_marker {
    struct chrome_place place;
    uint64_t time;
    uint32_t function;
    enum sled_trace_scope scope;
    ARRAY(struct argument) arguments;
};

static void write_scope(FILE *output, enum sled_trace_scope scope)
{
    const char *narrower = scope == SLED_TRACE_SCOPE_PROCESS ? "p" : "t";

    fprintf(output, ",\"s\":\"%s\"", scope == SLED_TRACE_SCOPE_GLOBAL ? "g" : narrower);
}

static void write_span_id(FILE *output, struct chrome_place place, uint64_t span)
{
    fprintf(output, ",\"id\":\"%" PRIu32 ".%" PRIu64 "\"", place.pid, span);
}

/* Also ends the event. */
static void write_argument(FILE *output, const char *json_key, const struct value *value)
{
    fprintf(output, ",\"args\":{%s:", json_key);
    value_write_json(output, value);
    fputs("}}", output);
}

static void release_marker(struct chrome_writer *writer, struct held_marker *marker)
{
    chrome_begin_named(writer, marker->place, 'i', marker->time, marker->function);
    write_scope(writer->output, marker->scope);
    for (size_t i = 0; i < marker->arguments.count; i++) {
        const struct argument *argument = &marker->arguments.items[i];

        fprintf(writer->output, "%s%s:%s", i ? "," : ",\"args\":{",
                export_name(&writer->names, argument->key), argument->json);
        free(argument->json);
    }
    fputs(marker->arguments.count ? "}}" : "}", writer->output);
    free(marker->arguments.items);
}

static struct held_marker *find_marker(struct chrome_annotations *state, struct chrome_place place)
{
    const uint32_t found = keymap_get(&state->markers_by_tid, place.tid);

    return found ? &state->markers.items[found - 1] : NULL;
}

static void hold_marker(struct chrome_annotations *state, struct chrome_place place,
                        const struct annotation *annotation)
{
    struct held_marker *marker = find_marker(state, place);

    if (marker) {
        release_marker(state->writer, marker);
    } else {
        marker = ARRAY_PUSH(&state->markers);
        keymap_put(&state->markers_by_tid, place.tid, (uint32_t)state->markers.count);
    }
    *marker = (struct held_marker){place, annotation->time, annotation->function,
                                   .scope = annotation->scope};
}

/* Returns false if the marker cannot take it. */
static bool add_argument(struct export_names *names, struct held_marker *marker,
                         const struct annotation *metadata)
{
    if (!marker || marker->function != metadata->owner || marker->arguments.count == MOST_ARGUMENTS)
        return false;
    for (size_t i = 0; i < marker->arguments.count; i++)
        if (strcmp(export_name(names, marker->arguments.items[i].key),
                   export_name(names, metadata->function)) == 0)
            return false;

    struct xalloc_stream json;

    value_write_json(xalloc_stream_open(&json), &metadata->value);
    *ARRAY_PUSH(&marker->arguments) =
        (struct argument){metadata->function, xalloc_stream_close(&json)};
    return true;
}

/* A task's is an instant inside it, because speedscope refuses an end that has more arguments than
   its beginning. */
static void write_metadata(struct chrome_annotations *state, struct chrome_place place,
                           const struct annotation *metadata)
{
    struct chrome_writer *writer = state->writer;

    if (metadata->scope == SLED_TRACE_SCOPE_MARKER &&
        add_argument(&writer->names, find_marker(state, place), metadata))
        return;
    chrome_begin_named(writer, place, metadata->span ? 'n' : 'i', metadata->time,
                       metadata->owner ? metadata->owner : metadata->function);
    if (metadata->span)
        write_span_id(writer->output, place, metadata->span);
    else
        write_scope(writer->output, metadata->scope);
    write_argument(writer->output, export_name(&writer->names, metadata->function),
                   &metadata->value);
}

/* The id keeps apart the counters of one name in different domains. */
static void write_counter(struct chrome_writer *writer, struct chrome_place place,
                          const struct annotation *counter)
{
    const uint32_t domain = writer->names.functions->all.items[counter->function].domain;

    chrome_begin_named(writer, place, 'C', counter->time, counter->function);
    fprintf(writer->output, ",\"id\":%s", export_name(&writer->names, domain));
    write_argument(writer->output, "\"value\"", &counter->value);
}

/* One with no function is a pause. Leaves the event's object open. */
static void begin_edge(struct chrome_writer *writer, struct chrome_place place, char phase,
                       const struct annotation *span)
{
    const uint64_t time = phase == 'b' ? span->start : span->end;

    if (span->function) {
        chrome_begin_named(writer, place, phase, time, span->function);
    } else {
        chrome_begin(writer, place, phase, time);
        fputs("\"paused\",\"cat\":\"sled\"", writer->output);
    }
    write_span_id(writer->output, place, span->span);
}

static void write_span(struct chrome_writer *writer, struct chrome_place place,
                       const struct annotation *span)
{
    const enum function_kind kind = writer->names.functions->all.items[span->function].kind;
    const struct chrome_place first = chrome_place(writer, span->trace, span->first_track);
    const bool has_end = span->kind != ANNOTATION_NO_END && span->kind != ANNOTATION_NO_RESUME;

    if (!has_end && kind == FUNCTION_EVENT) {
        chrome_begin_named(writer, first, 'i', span->start, span->function);
        fputs(",\"s\":\"t\"}", writer->output);
        return;
    }
    begin_edge(writer, first, 'b', span);
    fprintf(writer->output, ",\"args\":{\"kind\":\"%s\"%s}}",
            span->function ? function_kind_name(kind) : "pause",
            has_end ? "" : ",\"marks\":\"unfinished\"");
    begin_edge(writer, place, 'e', span);
    fputc('}', writer->output);
}

static void write_jit(struct chrome_writer *writer, struct chrome_place place,
                      const struct annotation *annotation)
{
    const struct jit_change *change = annotation->jit;

    chrome_begin(writer, place, 'i', annotation->time);
    escape_json(writer->output, change->name);
    fprintf(writer->output,
            ",\"cat\":\"jit\",\"s\":\"p\",\"args\":{\"change\":\"%s\",\"id\":%" PRIu32
            ",\"address\":\"0x%" PRIx64 "\",\"size\":%" PRIu64 "}}",
            jit_change_name(change), change->record.id, change->record.address,
            change->record.size);
}

void chrome_annotate(struct chrome_annotations *state, const struct annotation *annotation)
{
    struct chrome_writer *writer = state->writer;
    const struct chrome_place place = chrome_place(writer, annotation->trace, annotation->track);

    switch (annotation->kind) {
    case ANNOTATION_BEGIN:
    case ANNOTATION_PAUSE:
        break;
    case ANNOTATION_END:
    case ANNOTATION_SPAN:
    case ANNOTATION_NO_END:
    case ANNOTATION_RESUME:
    case ANNOTATION_NO_RESUME:
        write_span(writer, place, annotation);
        break;
    case ANNOTATION_MARKER:
        hold_marker(state, place, annotation);
        break;
    case ANNOTATION_COUNTER:
        write_counter(writer, place, annotation);
        break;
    case ANNOTATION_METADATA:
        write_metadata(state, place, annotation);
        break;
    case ANNOTATION_IGNORE:
        chrome_begin(writer, place, 'i', annotation->time);
        fputs("\"ignored\",\"cat\":\"sled\",\"s\":\"t\"}", writer->output);
        break;
    case ANNOTATION_JIT:
        write_jit(writer, place, annotation);
        break;
    }
    cli_check_output(writer->output);
}

void chrome_annotations_finish(struct chrome_annotations *state)
{
    for (size_t i = 0; i < state->markers.count; i++)
        release_marker(state->writer, &state->markers.items[i]);
    free(state->markers.items);
    keymap_free(&state->markers_by_tid);
}
