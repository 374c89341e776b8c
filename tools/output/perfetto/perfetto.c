/* Perfetto's native trace: which events the calls and annotations become. */
#include "output/export.h"

#include "output/call_findings.h"
#include "output/perfetto/perfetto_flows.h"
#include "output/too_large.h"
#include "output/values_json.h"
#include "replay/annotation.h"
#include "replay/call_marks.h"

#define MOST_EVENTS 5000000

struct perfetto {
    struct call_sink sink;
    struct perfetto_writer writer;
    struct flow_steps steps;
};

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct perfetto_writer *writer = &((struct perfetto *)sink)->writer;
    struct flow_steps *steps = &((struct perfetto *)sink)->steps;
    const uint64_t uuid = perfetto_track(writer, track->trace, track);

    (void)caller;
    perfetto_flows_pass(writer, steps, track, call->start);
    perfetto_open_function(writer, uuid, PERFETTO_BEGIN, call->start, call->function);
    perfetto_flows_enter(writer, steps, track, call);
    perfetto_close(writer);
}

static void add_number(void *writer, const char *key, uint64_t number)
{
    perfetto_add_number(writer, key, number);
}

static void add_text(void *writer, const char *key, const char *text)
{
    perfetto_add_text(writer, key, text);
}

static void add_value(void *writer, const char *key, const struct value *value)
{
    perfetto_add_value(writer, key, value);
}

/* Perfetto adds an end's arguments to its slice. */
static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct perfetto_writer *writer = &((struct perfetto *)sink)->writer;
    const uint32_t marks = call_marks(call) & (uint32_t)MARKS_OF_MERGED_CALLS;
    const uint64_t parked = call_parked(call);
    char words[MARKS_TEXT_SIZE], argument[ARGUMENT_TEXT_SIZE];
    struct value_list values;

    perfetto_flows_pass(writer, &((struct perfetto *)sink)->steps, track, call->end);
    perfetto_open(writer, track->tag, PERFETTO_END, call->end);
    if (marks)
        perfetto_add_text(writer, "marks", marks_text(words, marks));
    if (parked)
        perfetto_add_number(writer, "parked_ns", parked);
    if (call->stalled)
        perfetto_add_number(writer, "stalled_ns", call->stalled);
    if (call->values.has_argument)
        perfetto_add_text(writer, "argument", argument_text(argument, call));
    if (call_has_findings(track, call))
        call_findings_write(&(struct findings_writer){writer, add_number, add_text}, track, call);
    if (call_values_list(&values, track->trace, call, SLED_USE_SHOWN))
        values_write_arguments(&values, add_value, writer);
    perfetto_close(writer);
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct perfetto_writer *writer = &((struct perfetto *)sink)->writer;

    if (!stretch_is_drawn(track, call))
        return;
    perfetto_open_named(writer, track->tag, PERFETTO_BEGIN, stretch->start, "sled",
                        stretch_name(stretch->state));
    perfetto_close(writer);
    perfetto_open(writer, track->tag, PERFETTO_END, stretch->end);
    perfetto_close(writer);
}

static void write_span(struct perfetto_writer *writer, const struct annotation *span)
{
    struct functions *functions = writer->names.functions;
    const enum function_kind kind = functions->all.items[span->function].kind;
    const bool has_end = span->kind != ANNOTATION_NO_END && span->kind != ANNOTATION_NO_RESUME;

    if (!has_end && kind == FUNCTION_EVENT) {
        perfetto_open_function(writer, perfetto_track(writer, span->trace, span->first_track),
                               PERFETTO_INSTANT, span->start, span->function);
        perfetto_close(writer);
        return;
    }

    const char *name = span->function ? function_name(functions, span->function) : "paused";
    const uint64_t uuid = perfetto_span_track(writer, span->span, name);

    if (span->function)
        perfetto_open_function(writer, uuid, PERFETTO_BEGIN, span->start, span->function);
    else
        perfetto_open_named(writer, uuid, PERFETTO_BEGIN, span->start, "sled", name);
    perfetto_add_text(writer, "kind", span->function ? function_kind_name(kind) : "pause");
    perfetto_add_text(writer, "marks", has_end ? "" : "unfinished");
    perfetto_close(writer);
    perfetto_open(writer, uuid, PERFETTO_END, span->end);
    perfetto_close(writer);
}

static uint64_t track_of_scope(struct perfetto_writer *writer, const struct annotation *annotation)
{
    if (annotation->scope == SLED_TRACE_SCOPE_GLOBAL)
        return perfetto_global_track(writer);
    if (annotation->span)
        return perfetto_span_track(writer, annotation->span,
                                   function_name(writer->names.functions, annotation->owner));
    return perfetto_track(writer, annotation->trace,
                          annotation->scope == SLED_TRACE_SCOPE_PROCESS ? NULL : annotation->track);
}

/* A marker or metadata. */
static void write_instant(struct perfetto_writer *writer, const struct annotation *annotation)
{
    perfetto_open_function(writer, track_of_scope(writer, annotation), PERFETTO_INSTANT,
                           annotation->time, annotation->function);
    if (annotation->owner)
        perfetto_add_text(writer, annotation_scope_name(annotation->scope),
                          function_name(writer->names.functions, annotation->owner));
    if (annotation->value.type)
        perfetto_add_value(writer, "value", &annotation->value);
    perfetto_close(writer);
}

static void write_jit(struct perfetto_writer *writer, uint64_t process,
                      const struct annotation *annotation)
{
    const struct jit_change *change = annotation->jit;

    perfetto_open_named(writer, process, PERFETTO_INSTANT, annotation->time, "jit", change->name);
    perfetto_add_text(writer, "change", jit_change_name(change));
    perfetto_add_number(writer, "id", change->record.id);
    perfetto_add_number(writer, "address", change->record.address);
    perfetto_add_number(writer, "size", change->record.size);
    perfetto_close(writer);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct perfetto_writer *writer = &((struct perfetto *)sink)->writer;
    const uint64_t uuid = perfetto_track(writer, annotation->trace, annotation->track);
    const enum annotation_kind kind = annotation->kind;

    /* A span can begin or end on a thread that makes no more calls. */
    if (annotation->span && annotation->running && annotation->running->tag)
        perfetto_flows_pass(writer, &((struct perfetto *)sink)->steps, annotation->running,
                            annotation->time + 1);
    if (kind == ANNOTATION_MARKER || kind == ANNOTATION_METADATA) {
        write_instant(writer, annotation);
    } else if (kind == ANNOTATION_COUNTER) {
        perfetto_open(writer, perfetto_counter_track(writer, annotation->function),
                      PERFETTO_COUNTER, annotation->time);
        perfetto_set_counter(writer, &annotation->value);
        perfetto_close(writer);
    } else if (kind == ANNOTATION_IGNORE) {
        perfetto_open_named(writer, uuid, PERFETTO_INSTANT, annotation->time, "sled", "ignored");
        perfetto_close(writer);
    } else if (kind == ANNOTATION_JIT) {
        write_jit(writer, uuid, annotation);
    } else if (kind != ANNOTATION_BEGIN && kind != ANNOTATION_PAUSE) {
        write_span(writer, annotation);
    }
}

void export_perfetto(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct perfetto perfetto = {
        .sink = {.enter = enter, .leave = leave, .annotate = annotate, .go_off = go_off}};

    (void)options;
    perfetto_start(&perfetto.writer, &traces->functions, output);
    flow_steps_find(&perfetto.steps, traces, false);
    flow_steps_replay(&perfetto.steps, traces, &perfetto.sink);
    flow_steps_free(&perfetto.steps);
    warn_if_too_large(perfetto.writer.events, "calls and annotations", MOST_EVENTS, "Perfetto");
    perfetto_finish(&perfetto.writer);
}
