/* What each kind of annotation does: checks it, counts it, pairs it, and hands it on. */
#include "replay/annotator.h"

#include "replay/annotation.h"
#include "util/table.h"
#include "util/plural.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define METADATA_HEAD_WORDS 5

/* At least this many open starts of one event on one thread are kept for their ends. */
#define DEEPEST_EVENT 16384U

static uint64_t time_of(const struct annotator *annotator, uint64_t ticks)
{
    return trace_ns(annotator->trace, ticks) - annotator->origin_ns;
}

/* Changes to generated code are in chunks of their own, and are slipped in among the events. */
static void tell_jit_until(struct annotator *annotator, uint64_t until)
{
    const struct trace *trace = annotator->trace;

    for (; annotator->jit_told < trace->jit.changes.count; annotator->jit_told++) {
        const struct jit_change *change = &trace->jit.changes.items[annotator->jit_told];
        const struct annotation annotation = {
            ANNOTATION_JIT, time_of(annotator, change->record.ticks), trace, .jit = change};

        if (annotation.time > until)
            return;
        annotator->sink->annotate(annotator->sink, &annotation);
    }
}

static void tell(struct annotator *annotator, enum annotation_kind kind,
                 struct annotation annotation)
{
    if (!annotator->sink->annotate)
        return;
    tell_jit_until(annotator, annotation.time);
    annotation.kind = kind;
    annotation.trace = annotator->trace;
    annotator->sink->annotate(annotator->sink, &annotation);
}

static struct annotation about(const struct annotated *at, uint32_t function)
{
    return (struct annotation){.time = at->now,
                               .track = at->own_track,
                               .running = &at->stack->track,
                               .function = function};
}

static void count(struct annotator *annotator, const struct trace_label *label,
                  enum domain_count what)
{
    annotator->trace->domains.items[label->domain].counts[what]++;
}

static void play_task(struct annotator *annotator, const struct annotated *at,
                      const struct trace_label *label)
{
    const bool begins = sled_event_kind(at->event) == SLED_EVENT_TASK_BEGIN;
    uint32_t function = label->function;

    crossings_note(&annotator->crossings, &at->stack->track, CROSSING_TASKS | label->domain, begins,
                   at->now);
    if (begins)
        call_stack_begin_task(at->stack, function, label->domain, at->now);
    else
        function = call_stack_end_task(at->stack, label->domain, at->now);
    if (begins || !function)
        count(annotator, label, begins ? COUNT_TASKS : COUNT_STRAY_ENDS);
    if (function && annotator->sink->lists_tasks)
        tell(annotator, begins ? ANNOTATION_BEGIN : ANNOTATION_END, about(at, function));
}

static struct annotation about_scope(const struct annotated *at, const struct trace_label *label)
{
    struct annotation annotation = about(at, label->function);

    annotation.scope = (enum sled_trace_scope)at->payload[1];
    if (annotation.scope == SLED_TRACE_SCOPE_TASK) {
        annotation.owner = call_stack_innermost_task(at->stack);
        annotation.track = &at->stack->track;
    } else if (annotation.scope == SLED_TRACE_SCOPE_MARKER) {
        annotation.owner = *at->latest_marker;
    }
    return annotation;
}

static bool is_within(uint64_t number, uint64_t last)
{
    return number >= 1 && number <= last;
}

static bool play_marker(struct annotator *annotator, const struct annotated *at,
                        const struct trace_label *label)
{
    struct annotation annotation = about_scope(at, label);

    /* A program can pass any number as the scope. */
    if (!is_within(at->payload[1], SLED_TRACE_SCOPE_TASK)) {
        annotation = about(at, label->function);
        annotation.scope = SLED_TRACE_SCOPE_THREAD;
    }
    *at->latest_marker = label->function;
    count(annotator, label, COUNT_MARKERS);
    tell(annotator, ANNOTATION_MARKER, annotation);
    return true;
}

static bool play_counter(struct annotator *annotator, const struct annotated *at,
                         const struct trace_label *label)
{
    struct annotation annotation = about(at, label->function);

    if (!is_within(at->payload[1], SLED_VALUE_DOUBLE))
        return false;
    annotation.value = (struct value){(enum sled_value_type)at->payload[1], at->payload + 2, 1, ""};
    count(annotator, label, COUNT_COUNTER_VALUES);
    tell(annotator, ANNOTATION_COUNTER, annotation);
    return true;
}

static bool take_value(struct annotator *annotator, const struct annotated *at, struct value *value)
{
    const uint64_t type = at->payload[2], length = at->payload[3];
    const size_t words = sled_event_payload_words(at->event) - METADATA_HEAD_WORDS;

    if (!is_within(type, SLED_VALUE_TEXT) || length > (type == SLED_VALUE_TEXT ? words * 8 : words))
        return false;
    *value =
        (struct value){(enum sled_value_type)type, at->payload + METADATA_HEAD_WORDS, length, ""};
    if (type == SLED_VALUE_TEXT) {
        ARRAY_RESERVE(&annotator->text, length + 1);
        *(char *)mempcpy(annotator->text.items, value->words, length) = '\0';
        value->text = annotator->text.items;
    }
    return true;
}

static bool play_metadata(struct annotator *annotator, const struct annotated *at,
                          const struct trace_label *label)
{
    const struct span_key key = {at->payload[4], SLED_SPAN_TASK, label->domain, 0, 0};
    const struct span *span =
        at->payload[1] == SLED_TRACE_SCOPE_SPAN ? spans_find(&annotator->spans, &key) : NULL;
    struct annotation annotation = about_scope(at, label);

    if (!take_value(annotator, at, &annotation.value))
        return false;
    if (!is_within(at->payload[1], SLED_TRACE_SCOPE_SPAN))
        annotation.scope = SLED_TRACE_SCOPE_THREAD;
    if (span) {
        annotation.owner = span->function;
        annotation.span = span->number;
    }
    count(annotator, label, COUNT_METADATA);
    tell(annotator, ANNOTATION_METADATA, annotation);
    return true;
}

/* With no `at`, the span has no end. */
static void tell_end(struct annotator *annotator, const struct span *span,
                     const struct annotated *at, uint64_t now)
{
    tell(annotator, at ? ANNOTATION_END : ANNOTATION_NO_END,
         (struct annotation){.time = now,
                             .track = at ? at->own_track : span->track,
                             .running = at ? &at->stack->track : NULL,
                             .function = span->function,
                             .start = span->start,
                             .end = MAX(now, span->start),
                             .first_track = span->track,
                             .span = span->number,
                             .key = span->key.key});
}

static void end_span(struct annotator *annotator, struct span *span, const struct annotated *at,
                     uint64_t now)
{
    tell_end(annotator, span, at, now);
    spans_close(&annotator->spans, span);
}

/* An event that marks instants is never ended, and must not fill the memory. */
static void forget_oldest_starts(struct annotator *annotator, struct span *span, uint64_t now)
{
    for (uint32_t depth = DEEPEST_EVENT - 1; depth > 0; depth--, span = span->hidden)
        span->depth = depth;
    for (span->depth = 0; span->hidden; spans_close_hidden(&annotator->spans, span))
        tell_end(annotator, span->hidden, NULL, now);
    annotator->has_forgotten_starts = true;
}

/* Events nest, each on its own thread. A domain has one frame at a time, whatever its id. */
static struct span_key key_of_span(const struct annotated *at, const struct trace_label *label)
{
    const uint32_t kind = (uint32_t)at->payload[1];
    const bool is_named = sled_event_payload_words(at->event) > 3 && at->payload[3] == 1;

    return (struct span_key){kind == SLED_SPAN_FRAME ? 0 : at->payload[2], kind, label->domain,
                             kind == SLED_SPAN_EVENT ? at->own_track->number : 0,
                             is_named ? label->function : 0};
}

static struct annotation count_span(struct annotator *annotator, const struct annotated *at,
                                    const struct trace_label *label)
{
    const uint32_t kind = (uint32_t)at->payload[1];
    struct annotation annotation = about(at, label->function + kind);

    count(annotator, label, (enum domain_count)(COUNT_TASKS + kind));
    annotation.span = ++annotator->span_count;
    annotation.key = at->payload[2];
    return annotation;
}

static void play_span_begin(struct annotator *annotator, const struct annotated *at,
                            const struct trace_label *label)
{
    const struct span_key key = key_of_span(at, label);
    const uint64_t frame_id = key.kind == SLED_SPAN_FRAME ? at->payload[2] : 0;
    struct span *open = spans_find(&annotator->spans, &key);

    if (open && frame_id && open->frame_id == frame_id)
        return;
    if (open && key.kind == SLED_SPAN_FRAME)
        end_span(annotator, open, at, at->now);
    else if (open && key.kind == SLED_SPAN_EVENT && open->depth >= 2 * DEEPEST_EVENT)
        forget_oldest_starts(annotator, open, at->now);

    const struct annotation annotation = count_span(annotator, at, label);

    spans_open(&annotator->spans, &(struct span){key, annotation.function, annotation.span,
                                                 frame_id, at->now, .track = at->own_track});
    tell(annotator, ANNOTATION_BEGIN, annotation);
}

/* Whether this is the end of the span that set the snapshot off. */
static bool ends_slow_span(const struct annotator *annotator, const struct annotated *at,
                           const struct trace_label *label, const struct span_key *key)
{
    const struct trace *trace = annotator->trace;
    const struct trace_label *slow =
        trace->slow_span.label ? trace_label(trace, trace->slow_span.label) : NULL;

    return slow && key->kind == SLED_SPAN_TASK && key->key == trace->slow_span.key &&
           slow->domain == label->domain && (!key->function || key->function == slow->function) &&
           at->own_track->thread->id.thread == trace->trigger.thread &&
           at->now > time_of(annotator, trace->trigger.begin_ticks) &&
           at->now <= time_of(annotator, trace->trigger.ticks);
}

/* The rings have lost its beginning, but the trigger has the time of that. */
static void play_slow_span(struct annotator *annotator, const struct annotated *at)
{
    const struct trace *trace = annotator->trace;
    struct annotation annotation =
        count_span(annotator, at, trace_label(trace, trace->slow_span.label));

    annotation.start = time_of(annotator, trace->trigger.begin_ticks);
    annotation.end = at->now;
    annotation.first_track = at->own_track;
    tell(annotator, ANNOTATION_SPAN, annotation);
}

static void play_span_end(struct annotator *annotator, const struct annotated *at,
                          const struct trace_label *label)
{
    const struct span_key key = key_of_span(at, label);
    const uint64_t frame_id = key.kind == SLED_SPAN_FRAME ? at->payload[2] : 0;
    struct span *span = spans_find(&annotator->spans, &key);

    /* An open one from before the trigger's is another, whose end the rings have lost. */
    if (ends_slow_span(annotator, at, label, &key) &&
        (!span || span->start < time_of(annotator, annotator->trace->trigger.begin_ticks))) {
        play_slow_span(annotator, at);
        return;
    }
    if (span && (!frame_id || span->frame_id == frame_id)) {
        end_span(annotator, span, at, at->now);
        return;
    }
    count(annotator, label, COUNT_STRAY_ENDS);
    if (key.function && key.kind == SLED_SPAN_TASK && annotator->sink->lists_stray_ends) {
        struct annotation stray = about(at, label->function + SLED_SPAN_TASK);

        stray.key = key.key;
        tell(annotator, ANNOTATION_NO_BEGIN, stray);
    }
    annotator->missed_starts |= key.kind == SLED_SPAN_EVENT && annotator->has_forgotten_starts;
}

static void play_whole_span(struct annotator *annotator, const struct annotated *at,
                            const struct trace_label *label)
{
    struct annotation annotation = count_span(annotator, at, label);

    annotation.start = time_of(annotator, at->payload[3]);
    annotation.end = time_of(annotator, MAX(at->payload[3], at->payload[4]));
    annotation.first_track = at->own_track;
    tell(annotator, ANNOTATION_SPAN, annotation);
}

static bool play_span(struct annotator *annotator, const struct annotated *at,
                      const struct trace_label *label)
{
    const enum sled_extended_type type = sled_extended_type_of(at->event);

    if (!is_within(at->payload[1], SLED_SPAN_FRAME))
        return false;
    if (at->payload[1] == SLED_SPAN_EVENT && type != SLED_EXTENDED_SPAN)
        crossings_note(&annotator->crossings, at->own_track, label->function + SLED_SPAN_EVENT,
                       type == SLED_EXTENDED_SPAN_BEGIN, at->now);
    if (!annotator->sink->annotate)
        return true;
    if (type == SLED_EXTENDED_SPAN_BEGIN)
        play_span_begin(annotator, at, label);
    else if (type == SLED_EXTENDED_SPAN_END)
        play_span_end(annotator, at, label);
    else
        play_whole_span(annotator, at, label);
    return true;
}

static bool play_mute(struct annotator *annotator, const struct annotated *at,
                      const struct trace_label *none)
{
    (void)none;
    call_stack_close_all(at->stack, CALL_PAUSED, at->now);
    if (at->payload[0] != SLED_MUTE_IGNORED) {
        annotator->has_muted = true;
        return true;
    }
    annotator->trace->ignored_threads++;
    tell(annotator, ANNOTATION_IGNORE, about(at, FUNCTION_UNKNOWN));
    return true;
}

static void end_pause(struct annotator *annotator, enum annotation_kind kind, struct track *track,
                      uint64_t now)
{
    const uint64_t end = MAX(now, annotator->paused_at);

    annotator->is_paused = false;
    annotator->trace->pauses++;
    annotator->trace->paused_ns += end - annotator->paused_at;
    tell(annotator, kind,
         (struct annotation){.time = now,
                             .track = track,
                             .start = annotator->paused_at,
                             .end = end,
                             .first_track = track,
                             .span = ++annotator->span_count});
}

static bool play_pause(struct annotator *annotator, const struct annotated *at,
                       const struct trace_label *none)
{
    (void)none;
    if (at->payload[0] && !annotator->is_paused) {
        annotator->is_paused = true;
        annotator->paused_at = at->now;
        tell(annotator, ANNOTATION_PAUSE, about(at, FUNCTION_UNKNOWN));
    } else if (!at->payload[0] && (annotator->is_paused || !annotator->trace->pauses)) {
        /* A trace can begin in a pause; a flight recording cannot tell since when. */
        const bool is_late = !annotator->is_paused && trace_is_flight(annotator->trace);
        const uint64_t start = is_late ? at->own_track->thread->first_ns : time_of(annotator, 0);

        annotator->paused_at = MAX(annotator->paused_at, start);
        end_pause(annotator, ANNOTATION_RESUME, at->own_track, at->now);
    }
    return true;
}

static const struct rule {
    /* Returns false if the payload is malformed. */
    bool (*play)(struct annotator *annotator, const struct annotated *at,
                 const struct trace_label *label);
    size_t least_words;
    bool has_label;
} rules[] = {
    [SLED_EXTENDED_MARKER] = {play_marker, 2, true},
    [SLED_EXTENDED_SPAN_BEGIN] = {play_span, 3, true},
    [SLED_EXTENDED_SPAN_END] = {play_span, 3, true},
    [SLED_EXTENDED_SPAN] = {play_span, 5, true},
    [SLED_EXTENDED_COUNTER] = {play_counter, 3, true},
    [SLED_EXTENDED_METADATA] = {play_metadata, METADATA_HEAD_WORDS, true},
    [SLED_EXTENDED_MUTE] = {play_mute, 1, false},
    [SLED_EXTENDED_PAUSE] = {play_pause, 1, false},
};

static const struct rule *rule_for(uint64_t event)
{
    const enum sled_extended_type type = sled_extended_type_of(event);

    return type < SLED_COUNT(rules) && rules[type].play ? &rules[type] : NULL;
}

bool annotator_needs_order(const struct annotator *annotator, uint64_t event)
{
    const unsigned kind = sled_event_kind(event);

    if (kind == SLED_EVENT_TASK_BEGIN || kind == SLED_EVENT_TASK_END)
        return annotator->sink->lists_tasks;
    return kind == SLED_EVENT_EXTENDED && rule_for(event) &&
           (annotator->sink->annotate || sled_extended_type_of(event) == SLED_EXTENDED_PAUSE);
}

enum annotator_result annotator_play(struct annotator *annotator, const struct annotated *at)
{
    const struct trace_label *label = NULL;

    if (sled_event_kind(at->event) != SLED_EVENT_EXTENDED) {
        label = trace_label(annotator->trace, sled_event_value(at->event));
        if (label)
            play_task(annotator, at, label);
        return label ? ANNOTATOR_PLAYED : ANNOTATOR_UNDESCRIBED;
    }

    const struct rule *rule = rule_for(at->event);

    if (!rule)
        return ANNOTATOR_PLAYED;
    if (sled_event_payload_words(at->event) < rule->least_words)
        return ANNOTATOR_MALFORMED;
    if (rule->has_label)
        label = trace_label(annotator->trace, at->payload[0]);
    if (rule->has_label && !label)
        return ANNOTATOR_UNDESCRIBED;
    return rule->play(annotator, at, label) ? ANNOTATOR_PLAYED : ANNOTATOR_MALFORMED;
}

static void state_omissions(const struct annotator *annotator)
{
    struct trace *trace = annotator->trace;
    char time[TABLE_CELL_SIZE];

    if (trace->pauses)
        notice(&trace->notices, TRACE_WHOLE,
               "the program paused tracing %" PRIu64 " time%s, for %s in all", trace->pauses,
               plural(trace->pauses), table_format_time(time, trace->paused_ns));
    else if (annotator->has_muted)
        notice(&trace->notices, TRACE_WHOLE, "the program paused tracing");
    if (annotator->missed_starts)
        notice(&trace->notices, TRACE_WHOLE,
               "an event was nested more than %u deep, so its outermost starts show as instants",
               DEEPEST_EVENT);
    if (trace->ignored_threads)
        notice(&trace->notices, TRACE_WHOLE, "the program had %" PRIu64 " thread%s ignored",
               trace->ignored_threads, plural(trace->ignored_threads));
}

void annotator_finish(struct annotator *annotator, uint64_t end)
{
    while (annotator->spans.newest)
        end_span(annotator, annotator->spans.newest, NULL, end);
    if (annotator->is_paused)
        end_pause(annotator, ANNOTATION_NO_RESUME, NULL, end);
    if (annotator->sink->annotate)
        tell_jit_until(annotator, UINT64_MAX);
    state_omissions(annotator);
    crossings_finish(&annotator->crossings, annotator->trace);
    free(annotator->text.items);
}
