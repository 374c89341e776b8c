/* speedscope's own JSON: an evented profile for each track, and then the frames that they use. */
#include "output/export.h"

#include "output/call_findings.h"
#include "output/digits.h"
#include "output/signatures.h"
#include "output/spool.h"
#include "output/too_large.h"
#include "replay/call_marks.h"
#include "util/json.h"
#include "util/progress.h"

#include <stdlib.h>

#define MOST_CALLS 2000000

struct speedscope {
    struct edge_sink sink;
    FILE *output;
    const char *separator;
    uint32_t *frames; /* from a function to an index, plus 1 */
    ARRAY(uint32_t) functions;
};

/* There are millions of these, so each is put together in one piece. */
static void write_edge(struct edge_sink *sink, const struct edge *edge)
{
    struct speedscope *state = (struct speedscope *)sink;
    uint32_t *frame = &state->frames[edge->function];
    char text[96];
    char *end = stpcpy(text, state->separator);

    if (!*frame) {
        *ARRAY_PUSH(&state->functions) = edge->function;
        *frame = (uint32_t)state->functions.count;
    }
    end = stpcpy(end, edge->is_end ? "{\"type\":\"C\",\"frame\":" : "{\"type\":\"O\",\"frame\":");
    end = put_number(stpcpy(put_number(end, *frame - 1, 1), ",\"at\":"), edge->time, 1);
    *end++ = '}';
    fwrite_unlocked(text, 1, (size_t)(end - text), state->output);
    state->separator = ",\n";
    cli_check_output(state->output);
}

static void write_profile(struct speedscope *state, struct json *json, const struct spool *spool,
                          const struct spooled_track *track)
{
    char *name = xalloc_format("%s (pid %" PRIu32 "), %s (tid %" PRIu32 ")",
                               trace_title(track->trace), track->pid, track->name, track->tid);

    json_break(json, "\n");
    json_open_object(json, NULL);
    json_string(json, "type", "evented");
    json_string(json, "unit", "nanoseconds");
    json_string(json, "name", name);
    json_number(json, "startValue", track->start);
    json_number(json, "endValue", track->end);
    json_open_array(json, "events");
    state->separator = "\n";
    spool_play(spool, track, &state->sink);
    json_close_array(json);
    json_close_object(json);
    free(name);
}

/* The caller frees it. */
static char *frame_name(const struct spool *spool, struct functions *functions, uint32_t function)
{
    if (function >= functions->all.count)
        return xalloc_string(stretch_name((enum off_state)(function - functions->all.count)));

    /* Nothing else in a timeline shows that these calls do not end where they are drawn to. */
    const uint32_t shown = spool->bounds[function].marks & (1U << CALL_LAPSED | 1U << CALL_JUMPED);
    char words[MARKS_TEXT_SIZE];

    return xalloc_format(shown ? "%s%s [%s]" : "%s%s%s", function_name(functions, function),
                         function_suffix(functions, function), marks_text(words, shown));
}

static void write_frame(struct json *json, const struct spool *spool, struct functions *functions,
                        uint32_t function)
{
    char *name = frame_name(spool, functions, function);

    json_break(json, "\n");
    json_open_object(json, NULL);
    json_string(json, "name", name);
    json_close_object(json);
    free(name);
}

void export_speedscope(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct speedscope state = {
        .sink.take = write_edge,
        .output = output,
        .frames =
            xalloc_zeroed(traces->functions.all.count + OFF_UNKNOWN + 1, sizeof *state.frames),
    };
    struct json json = {output, .needs_comma = true}; /* it goes on from the signature */
    struct spool spool;

    (void)options;
    spool_fill(&spool, traces, true);
    warn_if_too_large(spool.calls, "calls", MOST_CALLS, "speedscope");
    if (!spool.calls)
        cli_warn("note: there are no calls or tasks, so speedscope will have nothing to open");
    fputs(SPEEDSCOPE_SIGNATURE, output);
    json_open_array(&json, "profiles");
    progress_start("writing", 2 * spool.calls);
    for (size_t i = 0; i < spool.tracks.count; i++)
        write_profile(&state, &json, &spool, &spool.tracks.items[i]);
    progress_finish();
    json_close_array(&json);
    json_break(&json, "\n");
    json_open_object(&json, "shared");
    json_open_array(&json, "frames");
    for (size_t i = 0; i < state.functions.count; i++)
        write_frame(&json, &spool, &traces->functions, state.functions.items[i]);
    json_close_array(&json);
    json_close_object(&json);
    json_close_object(&json);
    fputc('\n', output);
    free(state.frames);
    free(state.functions.items);
    spool_free(&spool);
}
