/* Chrome's trace event JSON. Calls are begin and end events, not complete ones: a viewer adds
   start and duration in floating point, which can unnest calls that end at the same moment. */
#include "export/export.h"

#include "export/names.h"
#include "lib/call_marks.h"
#include "lib/cli.h"
#include "lib/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Above any id that Linux gives. */
#define FIRST_SPARE_ID 10000000

struct chrome {
    struct call_sink sink;
    FILE *output;
    struct export_names names;
    const char *separator;

    const struct trace *trace;
    uint32_t pid;
    struct keymap pids, tids; /* those in use */
    uint32_t spare_id;
};

/* Fibers have no id, and exec and the kernel reuse ids, but each track needs its own. */
static uint32_t claim_id(struct chrome *chrome, struct keymap *used, uint32_t id)
{
    if (!id || id >= FIRST_SPARE_ID || keymap_get(used, id))
        return chrome->spare_id++;
    keymap_put(used, id, 1);
    return id;
}

static void write_name(struct chrome *chrome, const char *what, uint32_t tid, const char *name)
{
    fprintf(chrome->output,
            "%s{\"ph\":\"M\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32
            ",\"name\":\"%s\",\"args\":{\"name\":",
            chrome->separator, chrome->pid, tid, what);
    text_write_json(chrome->output, name);
    fputs("}}", chrome->output);
    chrome->separator = ",\n";
}

static void begin_track(struct chrome *chrome, struct track *track)
{
    char fiber[32];

    track->tag = claim_id(chrome, &chrome->tids, track->fiber ? 0 : track->thread->id.tid);
    if (chrome->trace != track->trace) {
        chrome->trace = track->trace;
        chrome->pid = claim_id(chrome, &chrome->pids, track->trace->header.pid);
        write_name(chrome, "process_name", track->tag, track->trace->name);
    }
    snprintf(fiber, sizeof fiber, "fiber %" PRIu32, track->fiber);
    write_name(chrome, "thread_name", track->tag, track->fiber ? fiber : track->thread->id.name);
}

/* printf would take most of the export's time. */
static char *put_number(char *end, uint64_t number, size_t least_digits)
{
    char digits[20];
    size_t count = 0;

    for (; number || count < least_digits; number /= 10)
        digits[sizeof digits - ++count] = (char)('0' + number % 10);
    return mempcpy(end, digits + sizeof digits - count, count);
}

/* Leaves the event's object open. */
static void begin_event(struct chrome *chrome, const struct track *track, const char *phase,
                        uint64_t ns, uint32_t function)
{
    char text[128];
    char *end = stpcpy(stpcpy(text, ",\n{\"ph\":\""), phase);

    end = put_number(stpcpy(end, "\",\"pid\":"), chrome->pid, 1);
    end = put_number(stpcpy(end, ",\"tid\":"), track->tag, 1);
    end = put_number(stpcpy(end, ",\"ts\":"), ns / 1000, 1);
    end = put_number(stpcpy(end, "."), ns % 1000, 3);
    end = stpcpy(end, ",\"name\":");
    fwrite_unlocked(text, 1, (size_t)(end - text), chrome->output);
    fputs_unlocked(export_name(&chrome->names, function), chrome->output);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct chrome *chrome = (struct chrome *)sink;

    (void)caller;
    if (!track->tag)
        begin_track(chrome, track);
    begin_event(chrome, track, "B", call->start, call->function);
    fputc_unlocked('}', chrome->output);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct chrome *chrome = (struct chrome *)sink;
    const uint32_t marks = call_marks(call) & (uint32_t)MARKS_OF_MERGED_CALLS;
    const uint64_t parked = call->end - call->start - call->total;
    char words[MARKS_TEXT_SIZE];

    /* These are not known at the begin event, and speedscope warns of an end event that differs. */
    if (marks || parked) {
        begin_event(chrome, track, "i", call->end, call->function);
        fprintf(chrome->output,
                ",\"s\":\"t\",\"args\":{\"marks\":\"%s\",\"parked_ns\":%" PRIu64 "}}",
                marks_text(words, marks), parked);
    }
    begin_event(chrome, track, "E", call->end, call->function);
    fputc_unlocked('}', chrome->output);
    cli_check_output(chrome->output);
}

void export_chrome(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct chrome chrome = {
        .sink = {.enter = enter, .leave = leave},
        .output = output,
        .names = export_names_start(&traces->functions, text_write_json),
        .separator = "\n",
        .spare_id = FIRST_SPARE_ID,
    };

    (void)options;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", output);
    traces_replay(traces, &chrome.sink);
    fputs("\n]}\n", output);
    keymap_free(&chrome.pids);
    keymap_free(&chrome.tids);
    export_names_free(&chrome.names);
}
