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

static void write_scope(struct json *json, enum sled_trace_scope scope)
{
    const char *narrower = scope == SLED_TRACE_SCOPE_PROCESS ? "p" : "t";

    json_string(json, "s", scope == SLED_TRACE_SCOPE_GLOBAL ? "g" : narrower);
}

static void write_span_id(struct json *json, struct chrome_place place, uint64_t span)
{
    char id[sizeof "4294967295.18446744073709551615"];

    snprintf(id, sizeof id, "%" PRIu32 ".%" PRIu64, place.pid, span);
    json_string(json, "id", id);
}

/* Also ends the event. */
static void write_argument(struct json *json, const char *quoted_key, const struct value *value)
{
    json_open_object(json, "args");
    json_quoted_key(json, quoted_key);
    value_write_json(json_value(json, NULL), value);
    json_close_object(json);
    json_close_object(json);
}

static void release_marker(struct chrome_writer *writer, struct held_marker *marker)
{
    struct json *json = &writer->json;

    chrome_begin_named(writer, marker->place, 'i', marker->time, marker->function);
    write_scope(json, marker->scope);
    if (marker->arguments.count)
        json_open_object(json, "args");
    for (size_t i = 0; i < marker->arguments.count; i++) {
        const struct argument *argument = &marker->arguments.items[i];

        json_quoted_key(json, export_name(&writer->names, argument->key));
        json_verbatim(json, NULL, argument->json);
        free(argument->json);
    }
    if (marker->arguments.count)
        json_close_object(json);
    json_close_object(json);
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
        write_span_id(&writer->json, place, metadata->span);
    else
        write_scope(&writer->json, metadata->scope);
    write_argument(&writer->json, export_name(&writer->names, metadata->function),
                   &metadata->value);
}

/* The id keeps apart the counters of one name in different domains. */
static void write_counter(struct chrome_writer *writer, struct chrome_place place,
                          const struct annotation *counter)
{
    const uint32_t domain = writer->names.functions->all.items[counter->function].domain;

    chrome_begin_named(writer, place, 'C', counter->time, counter->function);
    json_verbatim(&writer->json, "id", export_name(&writer->names, domain));
    write_argument(&writer->json, "\"value\"", &counter->value);
}

/* One with no function is a pause. Leaves the event's object open. */
static void begin_edge(struct chrome_writer *writer, struct chrome_place place, char phase,
                       const struct annotation *span)
{
    const uint64_t time = phase == 'b' ? span->start : span->end;

    if (span->function) {
        chrome_begin_named(writer, place, phase, time, span->function);
    } else {
        chrome_begin(writer, place, phase, time, "\"paused\"");
        json_string(&writer->json, "cat", "sled");
    }
    write_span_id(&writer->json, place, span->span);
}

static void write_span(struct chrome_writer *writer, struct chrome_place place,
                       const struct annotation *span)
{
    struct json *json = &writer->json;
    const enum function_kind kind = writer->names.functions->all.items[span->function].kind;
    const struct chrome_place first = chrome_place(writer, span->trace, span->first_track);
    const bool has_end = span->kind != ANNOTATION_NO_END && span->kind != ANNOTATION_NO_RESUME;

    if (!has_end && kind == FUNCTION_EVENT) {
        chrome_begin_named(writer, first, 'i', span->start, span->function);
        write_scope(json, SLED_TRACE_SCOPE_THREAD);
        json_close_object(json);
        return;
    }
    begin_edge(writer, first, 'b', span);
    json_open_object(json, "args");
    json_string(json, "kind", span->function ? function_kind_name(kind) : "pause");
    if (!has_end)
        json_string(json, "marks", "unfinished");
    json_close_object(json);
    json_close_object(json);
    begin_edge(writer, place, 'e', span);
    json_close_object(json);
}

static void write_jit(struct chrome_writer *writer, struct chrome_place place,
                      const struct annotation *annotation)
{
    const struct jit_change *change = annotation->jit;
    struct json *json = &writer->json;
    char *name = export_spell(escape_json, change->name);
    char address[sizeof "0xffffffffffffffff"];

    snprintf(address, sizeof address, "0x%" PRIx64, change->record.address);
    chrome_begin(writer, place, 'i', annotation->time, name);
    json_string(json, "cat", "jit");
    write_scope(json, SLED_TRACE_SCOPE_PROCESS);
    json_open_object(json, "args");
    json_string(json, "change", jit_change_name(change));
    json_number(json, "id", change->record.id);
    json_string(json, "address", address);
    json_number(json, "size", change->record.size);
    json_close_object(json);
    json_close_object(json);
    free(name);
}

void chrome_annotate(struct chrome_annotations *state, const struct annotation *annotation)
{
    struct chrome_writer *writer = state->writer;
    const struct chrome_place place = chrome_place(writer, annotation->trace, annotation->track);

    switch (annotation->kind) {
    case ANNOTATION_BEGIN:
    case ANNOTATION_PAUSE:
    case ANNOTATION_NO_BEGIN:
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
        chrome_begin(writer, place, 'i', annotation->time, "\"ignored\"");
        json_string(&writer->json, "cat", "sled");
        write_scope(&writer->json, SLED_TRACE_SCOPE_THREAD);
        json_close_object(&writer->json);
        break;
    case ANNOTATION_JIT:
        write_jit(writer, place, annotation);
        break;
    }
    cli_check_output(writer->json.output);
}

void chrome_annotations_finish(struct chrome_annotations *state)
{
    for (size_t i = 0; i < state->markers.count; i++)
        release_marker(state->writer, &state->markers.items[i]);
    free(state->markers.items);
    keymap_free(&state->markers_by_tid);
}
