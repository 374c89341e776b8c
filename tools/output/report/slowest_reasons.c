/* Reasons as text. Each thread that was waited for is indented under the wait. */
#include "output/report/slowest_reasons.h"

#include "analysis/slowest_explain.h"
#include "output/report/function_label.h"
#include "output/report/slowest_path.h"
#include "replay/wait_text.h"
#include "util/escape.h"
#include "util/shorten.h"
#include "util/table.h"
#include "util/plural.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define INDENT_STEP 2
#define MOST_OUTCOMES 3
#define LEAST_PATH_WIDTH ((size_t)60)

static bool is_material(uint64_t part, uint64_t whole)
{
    return part && part >= whole / 20;
}

static void write_outcome(FILE *output, const struct outcome *outcome, uint64_t whole, int indent)
{
    char time[TABLE_CELL_SIZE], error[ERROR_TEXT_SIZE];

    fprintf(output, "%*s", indent, "");
    if (outcome->target) {
        fputs("on ", output);
        escape_terminal(output, outcome->target);
    }
    if (outcome->descriptor >= 0)
        fprintf(output, outcome->target ? " (descriptor %d)" : "on descriptor %d",
                outcome->descriptor);
    if (outcome->error && (outcome->target || outcome->descriptor >= 0))
        fputs(", ", output);
    if (outcome->error)
        fprintf(output, "failed with %s", error_text(error, outcome->error));
    if (outcome->time < whole - whole / 20)
        fprintf(output, ": %s in %" PRIu64 " call%s", table_format_time(time, outcome->time),
                outcome->calls, plural(outcome->calls));
    fputc('\n', output);
}

/* On a terminal, the path is fitted into a line of which `used` characters are written. The suffix
   stays apart, since the shortener would take "(2 calls)" for parameters. */
static void write_path(FILE *output, const char *path, const char *suffix, size_t used)
{
    const size_t width = shorten_terminal_width(output);
    struct shortener shortener = {0};

    used += strlen(suffix);
    if (width)
        path = shorten_label(&shortener, path, MAX(width - MIN(width, used), LEAST_PATH_WIDTH));
    escape_terminal(output, path);
    fprintf(output, "%s\n", suffix);
    shortener_free(&shortener);
}

static void write_activity_part(struct reasons_writer *writer, const struct activity *activity,
                                const struct activity_part *part, int indent)
{
    char time[TABLE_CELL_SIZE], spent[SPENT_TEXT_SIZE], calls[2 * TABLE_CELL_SIZE] = "";
    const bool has_callees = is_material(part->callees, part->time);
    const uint32_t previous = part == activity->parts.items ? 0 : part[-1].path;
    char *path = shown_path_text((struct shown_path){writer->functions, &writer->activities->paths,
                                                     &activity->sampled_paths, part->path},
                                 previous, &writer->style);

    if (part->calls > 1)
        snprintf(calls, sizeof calls, " (%" PRIu64 " calls)", part->calls);

    char *suffix = label_make("", "", "", has_callees ? " and its callees" : calls, part->marks);
    const int used =
        fprintf(writer->output, "%*s%s %s in ", indent, "", table_format_time(time, part->time),
                spent_text(spent, running_time(part->time, part->off), part->off));

    write_path(writer->output, path, suffix, (size_t)used);
    reasons_write_text(writer, part->reasons, part->time, indent + INDENT_STEP);
    free(suffix);
    free(path);
}

static void write_rest(FILE *output, const struct activity *activity, uint64_t rest,
                       const char *where, int indent)
{
    char time[TABLE_CELL_SIZE];

    if (is_material(rest, activity->time))
        fprintf(output, "%*s%s %s\n", indent, "", table_format_time(time, rest), where);
}

static void write_activity(struct reasons_writer *writer, const struct activity *activity,
                           int indent)
{
    FILE *output = writer->output;

    write_rest(
        output, activity, activity->unseen,
        "unknown, before its events in this trace begin; if its ring was full, raise buffer=",
        indent);
    for (size_t i = 0; i < activity->parts.count; i++)
        write_activity_part(writer, activity, &activity->parts.items[i], indent);
    write_rest(output, activity, activity->scattered, "on other paths", indent);
    write_rest(output, activity, activity->stalled, "stalled by the recorder", indent);
    write_rest(output, activity, activity->outside, "in no recorded call", indent);
}

static void write_lock(FILE *output, const struct cause *cause)
{
    const enum sled_lock_kind kind = cause->first.lock_kind;

    fprintf(output, "%s ",
            kind == SLED_LOCK_MUTEX       ? "lock"
            : kind == SLED_LOCK_CONDITION ? "condition variable"
                                          : lock_kind_name(kind));
    if (cause->lock_name)
        escape_terminal(output, cause->lock_name);
    else
        fprintf(output, "0x%" PRIx64, cause->first.address);
}

static void write_thread(FILE *output, const struct share *share)
{
    fprintf(output, "thread %" PRIu32, share->tid);
    if (!share->thread)
        return;
    fputs(" (", output);
    escape_terminal(output, share->thread->id.name);
    fputc(')', output);
}

/* What follows the lock's name. */
static void write_story(FILE *output, const struct cause *cause)
{
    char time[TABLE_CELL_SIZE];

    table_format_time(time, cause->time);
    switch (cause->first.kind) {
    case SHARE_HELD:
        fputs("held by ", output);
        write_thread(output, &cause->first);
        fprintf(output, " for %s%s", cause_is_unsure(cause) ? "at most " : "", time);
        return;
    case SHARE_SHARED:
        fprintf(output, "in shared use for at most %s", time);
        if (!cause->first.tid)
            return;
        fputs("; the last to release it was ", output);
        write_thread(output, &cause->first);
        return;
    case SHARE_PASSING:
        fputs("released, but the next waiter, ", output);
        write_thread(output, &cause->first);
        fprintf(output, ", did not go on for %s", time);
        return;
    case SHARE_WOKEN:
        fputs(cause_is_unsure(cause) ? "probably woken by " : "woken by ", output);
        write_thread(output, &cause->first);
        fprintf(output, " after %s", time);
        return;
    case SHARE_RESUMING:
        fprintf(output, "%s, but this thread did not go on for %s",
                lock_kind_is_held(cause->first.lock_kind) ? "not known to be held" : "signalled",
                time);
        return;
    case SHARE_NO_HOLDER:
        fprintf(output, "whose holder is not in the trace, for %s", time);
        return;
    case SHARE_NO_WAKER:
        fprintf(output, "whose waker is not in the trace, for %s", time);
        return;
    case SHARE_TIMED_OUT:
        fprintf(output, "timed out with no waker after %s", time);
        return;
    case SHARE_FAILED:
        fprintf(output, "given up after %s", time);
        return;
    case SHARE_OPEN:
        fprintf(output, "not yet woken after %s", time);
        return;
    }
}

/* Why nothing of the cause's thread follows, or NULL. */
static const char *end_text(const struct cause *cause)
{
    if (cause->first.tid && !cause->first.thread)
        return "the trace has no events of that thread; it may be another process's";
    if (cause->end == CAUSE_CYCLE)
        return "a cycle: that thread is waiting above, so none of these can go on";
    return cause->end == CAUSE_TOO_FAR ? "the waits go on, but are too many to follow" : NULL;
}

void cause_write_text(FILE *output, const struct cause *cause)
{
    write_lock(output, cause);
    fputs(", ", output);
    write_story(output, cause);
    if (cause->waits > 1)
        fprintf(output, " over %" PRIu64 " waits", cause->waits);
}

static void write_cause(struct reasons_writer *writer, const struct cause *cause, int indent)
{
    FILE *output = writer->output;

    fprintf(output, "%*s", indent, "");
    cause_write_text(output, cause);
    fputs(cause->activity ? ", which meanwhile spent\n" : "\n", output);
    if (cause->activity)
        write_activity(writer, cause->activity, indent + INDENT_STEP);
    else if (end_text(cause))
        fprintf(output, "%*s%s\n", indent + INDENT_STEP, "", end_text(cause));
}

void reasons_write_text(struct reasons_writer *writer, const struct reasons *reasons, uint64_t time,
                        int indent)
{
    char text[TABLE_CELL_SIZE];

    if (!reasons)
        return;

    uint64_t rest = reasons->lock_time;

    for (size_t i = 0; i < reasons->outcomes.count && i < MOST_OUTCOMES; i++)
        if (!i || is_material(reasons->outcomes.items[i].time, time))
            write_outcome(writer->output, &reasons->outcomes.items[i], time, indent);
    for (size_t i = 0; i < reasons->causes.count && i < SLOWEST_MOST_CAUSES; i++) {
        const struct cause *cause = &reasons->causes.items[i];

        if (!is_material(i ? cause->time : reasons->lock_time, time))
            break;
        write_cause(writer, cause, indent);
        rest -= MIN(rest, cause->time);
    }
    if (is_material(rest, time))
        fprintf(writer->output, "%*sand %s in waits for other locks or threads\n", indent, "",
                table_format_time(text, rest));
}
