/* Chrome's trace event JSON. Calls are begin and end events, not complete ones: a viewer adds
   start and duration in floating point, which can unnest calls that end at the same moment. */
#include "output/export.h"

#include "output/call_findings.h"
#include "output/chrome/chrome_annotations.h"
#include "output/flow_steps.h"
#include "output/signatures.h"
#include "output/too_large.h"
#include "output/values_json.h"
#include "replay/call_marks.h"
#include "util/cli.h"
#include "util/escape.h"

#include <stdlib.h>

#define MOST_EVENTS 1000000

/* Less than half a nanosecond, so that times still round to what they were. */
#define MOST_PICOSECONDS 499

/* The latest moment at which something went on under a new parent on a track. */
struct move {
    uint64_t ns;
    uint32_t picoseconds;
    char phase;
};

struct chrome {
    struct call_sink sink;
    struct chrome_writer writer;
    struct chrome_annotations annotations;
    struct flow_steps steps;
    uint64_t events;
    ARRAY(struct move) moves;
    struct keymap moves_by_tid; /* to an index, plus 1 */
};

static void note_move(struct chrome *chrome, uint32_t tid, uint64_t ns)
{
    const uint32_t found = keymap_get(&chrome->moves_by_tid, tid);

    if (!found) {
        *ARRAY_PUSH(&chrome->moves) = (struct move){ns, 0, 'E'};
        keymap_put(&chrome->moves_by_tid, tid, (uint32_t)chrome->moves.count);
    } else if (chrome->moves.items[found - 1].ns != ns) {
        chrome->moves.items[found - 1] = (struct move){ns, 0, 'E'};
    }
}

/* speedscope reorders begins and ends that have the same time, which would unnest a move. So at
   that moment, each change between the two comes a picosecond later. */
static struct chrome_place place_edge(struct chrome *chrome, uint32_t tid, char phase, uint64_t ns)
{
    const uint32_t found = chrome->moves.count ? keymap_get(&chrome->moves_by_tid, tid) : 0;
    struct move *move = found ? &chrome->moves.items[found - 1] : NULL;

    if (!move || move->ns != ns)
        return (struct chrome_place){chrome->writer.pid, tid, 0};
    move->picoseconds += move->phase != phase && move->picoseconds < MOST_PICOSECONDS;
    move->phase = phase;
    return (struct chrome_place){chrome->writer.pid, tid, move->picoseconds};
}

/* A viewer ties each to the call that is open at its time. */
static void write_flow_steps(struct chrome *chrome, const struct track *track, uint64_t until)
{
    struct chrome_writer *writer = &chrome->writer;

    for (const struct flow_step *step;
         (step = flow_steps_take(&chrome->steps, track, until, NULL));) {
        chrome_begin(writer, (struct chrome_place){writer->pid, track->tag, 0},
                     (char)(step->is_first  ? 's'
                            : step->is_last ? 'f'
                                            : 't'),
                     step->time, "\"request\"");
        json_string(&writer->json, "cat", "request");
        json_number(&writer->json, "id", step->flow);
        json_string(&writer->json, "bp", "e");
        json_close_object(&writer->json);
    }
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct chrome *chrome = (struct chrome *)sink;
    struct chrome_writer *writer = &chrome->writer;

    (void)caller;
    chrome->events++;
    if (!track->tag)
        chrome_place(writer, track->trace, track);
    if (call->origin & CALL_CONTINUED)
        note_move(chrome, track->tag, call->start);
    chrome_begin_named(writer, place_edge(chrome, track->tag, 'B', call->start), 'B', call->start,
                       call->function);
    json_close_object(&writer->json);
}

static void add_number(void *json, const char *key, uint64_t number)
{
    json_number(json, key, number);
}

static void add_text(void *json, const char *key, const char *text)
{
    json_string(json, key, text);
}

static void add_value(void *json, const char *key, const struct value *value)
{
    char *quoted = export_spell(escape_json, key);

    json_quoted_key(json, quoted);
    value_write_json(json_value(json, NULL), value);
    free(quoted);
}

static void write_findings(struct json *json, const struct track *track, const struct call *call,
                           uint32_t marks, const struct value_list *values)
{
    char words[MARKS_TEXT_SIZE], argument[ARGUMENT_TEXT_SIZE];

    json_string(json, "s", "t");
    json_open_object(json, "args");
    json_string(json, "marks", marks_text(words, marks));
    json_number(json, "parked_ns", call_parked(call));
    if (call->stalled)
        json_number(json, "stalled_ns", call->stalled);
    if (call->values.has_argument)
        json_string(json, "argument", argument_text(argument, call));
    call_findings_write(&(struct findings_writer){json, add_number, add_text}, track, call);
    values_write_arguments(values, add_value, json);
    json_close_object(json);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct chrome *chrome = (struct chrome *)sink;
    struct chrome_writer *writer = &chrome->writer;
    const struct chrome_place place = place_edge(chrome, track->tag, 'E', call->end);
    const uint32_t marks = call_marks(call) & (uint32_t)MARKS_OF_MERGED_CALLS;
    struct value_list values;

    call_values_list(&values, track->trace, call, SLED_USE_SHOWN);
    write_flow_steps(chrome, track, call->end);
    /* These are not known at the begin event, and speedscope warns of an end event that differs. */
    if (marks || call_parked(call) || call->stalled || call->values.has_argument || values.count ||
        call_has_findings(track, call)) {
        chrome_begin_named(writer, place, 'i', call->end, call->function);
        write_findings(&writer->json, track, call, marks, &values);
        json_close_object(&writer->json);
    }
    chrome_begin_named(writer, place, 'E', call->end, call->function);
    json_close_object(&writer->json);
    cli_check_output(writer->json.output);
}

static void write_stretch_edge(struct chrome *chrome, uint32_t tid, char phase, uint64_t ns,
                               const char *quoted_name)
{
    chrome_begin(&chrome->writer, place_edge(chrome, tid, phase, ns), phase, ns, quoted_name);
    json_string(&chrome->writer.json, "cat", "sled");
    json_close_object(&chrome->writer.json);
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct chrome *chrome = (struct chrome *)sink;
    char name[32];

    if (!stretch_is_drawn(track, call))
        return;
    chrome->events++;
    snprintf(name, sizeof name, "\"%s\"", stretch_name(stretch->state));
    write_stretch_edge(chrome, track->tag, 'B', stretch->start, name);
    write_stretch_edge(chrome, track->tag, 'E', stretch->end, name);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct chrome *chrome = (struct chrome *)sink;

    chrome->events += annotation->kind != ANNOTATION_BEGIN;
    chrome_annotate(&chrome->annotations, annotation);
}

void export_chrome(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct chrome chrome = {
        .sink = {.enter = enter, .leave = leave, .annotate = annotate, .go_off = go_off},
        .writer.json.output = output,
        .writer.names = export_names_start(&traces->functions, escape_json),
        .annotations.writer = &chrome.writer,
    };

    (void)options;
    fputs(CHROME_SIGNATURE, output);
    flow_steps_find(&chrome.steps, traces, true);
    flow_steps_replay(&chrome.steps, traces, &chrome.sink);
    flow_steps_free(&chrome.steps);
    chrome_annotations_finish(&chrome.annotations);
    fputs("\n]}\n", output);
    warn_if_too_large(chrome.events, "calls and annotations", MOST_EVENTS, "a viewer");
    free(chrome.moves.items);
    keymap_free(&chrome.moves_by_tid);
    export_ids_free(&chrome.writer.ids);
    export_names_free(&chrome.writer.names);
}
