/* Chrome's trace event JSON. Calls are begin and end events, not complete ones: a viewer adds
   start and duration in floating point, which can unnest calls that end at the same moment. */
#include "export/export.h"

#include "export/chrome_annotations.h"
#include "lib/call_marks.h"
#include "lib/cli.h"
#include "lib/text.h"

#include <inttypes.h>

struct chrome {
    struct call_sink sink;
    struct chrome_writer writer;
    struct chrome_annotations annotations;
};

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct chrome_writer *writer = &((struct chrome *)sink)->writer;

    (void)caller;
    if (!track->tag)
        chrome_place(writer, track->trace, track);
    chrome_begin_named(writer, (struct chrome_place){writer->pid, track->tag}, 'B', call->start,
                       call->function);
    fputc_unlocked('}', writer->output);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct chrome_writer *writer = &((struct chrome *)sink)->writer;
    const struct chrome_place place = {writer->pid, track->tag};
    const uint32_t marks = call_marks(call) & (uint32_t)MARKS_OF_MERGED_CALLS;
    const uint64_t parked = call->end - call->start - call->total;
    char words[MARKS_TEXT_SIZE];

    /* These are not known at the begin event, and speedscope warns of an end event that differs. */
    if (marks || parked) {
        chrome_begin_named(writer, place, 'i', call->end, call->function);
        fprintf(writer->output,
                ",\"s\":\"t\",\"args\":{\"marks\":\"%s\",\"parked_ns\":%" PRIu64 "}}",
                marks_text(words, marks), parked);
    }
    chrome_begin_named(writer, place, 'E', call->end, call->function);
    fputc_unlocked('}', writer->output);
    cli_check_output(writer->output);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    chrome_annotate(&((struct chrome *)sink)->annotations, annotation);
}

void export_chrome(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct chrome chrome = {
        .sink = {.enter = enter, .leave = leave, .annotate = annotate},
        .writer.output = output,
        .writer.names = export_names_start(&traces->functions, text_write_json),
        .writer.separator = "\n",
        .writer.spare_id = CHROME_FIRST_SPARE_ID,
        .annotations.writer = &chrome.writer,
    };

    (void)options;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", output);
    traces_replay(traces, &chrome.sink);
    chrome_annotations_finish(&chrome.annotations);
    fputs("\n]}\n", output);
    keymap_free(&chrome.writer.pids);
    keymap_free(&chrome.writer.tids);
    export_names_free(&chrome.writer.names);
}
