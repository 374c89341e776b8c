/* Reasons as JSON. Each thread that was waited for is an object inside the wait's. */
#include "output/report/slowest_reasons.h"

#include "analysis/slowest_explain.h"
#include "output/report/slowest_path.h"
#include "output/split.h"
#include "replay/call_marks.h"
#include "replay/wait_text.h"

#include <inttypes.h>
#include <sys/param.h>

static void write_if_string(struct json *json, const char *key, const char *text)
{
    if (text)
        json_string(json, key, text);
    else
        json_null(json, key);
}

static void write_if_number(struct json *json, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        json_number(json, key, number);
    else
        json_null(json, key);
}

void split_write_json(struct json *json, uint64_t time, struct off_time off)
{
    for (enum split_part part = 0; part < SPLIT_PARTS; part++)
        json_number(json, split_key(part), split_keyed(time, off, part));
}

static void write_outcome(struct json *json, const struct outcome *outcome)
{
    char error[ERROR_TEXT_SIZE];

    json_open_object(json, NULL);
    write_if_number(json, "descriptor", outcome->descriptor >= 0, (uint64_t)outcome->descriptor);
    write_if_string(json, "target", outcome->target);
    json_number(json, "errno", (uint64_t)outcome->error);
    write_if_string(json, "error", outcome->error ? error_text(error, outcome->error) : NULL);
    json_number(json, "time_ns", outcome->time);
    json_number(json, "calls", outcome->calls);
    json_close_object(json);
}

static void write_activity_part(struct reasons_writer *writer, const struct activity *activity,
                                const struct activity_part *part)
{
    const struct shown_path path = {writer->functions, &writer->activities->paths,
                                    &activity->sampled_paths, part->path};
    struct json *json = writer->json;
    char words[MARKS_TEXT_SIZE];

    json_open_object(json, NULL);
    shown_path_write_names(path, json);
    json_number(json, "time_ns", part->time);
    json_number(json, "callees_ns", part->callees);
    json_number(json, "calls", part->calls);
    json_string(json, "marks", marks_text(words, part->marks));
    shown_path_write_sampled(path, json);
    split_write_json(json, part->time, part->off);
    reasons_write_json(writer, part->reasons);
    json_close_object(json);
}

static void write_activity(struct reasons_writer *writer, const struct activity *activity)
{
    struct json *json = writer->json;

    json_open_object(json, "meanwhile");
    json_open_array(json, "paths");
    for (size_t i = 0; i < activity->parts.count; i++)
        write_activity_part(writer, activity, &activity->parts.items[i]);
    json_close_array(json);
    json_number(json, "other_paths_ns", activity->scattered);
    json_number(json, "stalled_ns", activity->stalled);
    json_number(json, "no_call_ns", activity->outside);
    json_number(json, "unseen_ns", activity->unseen);
    json_close_object(json);
}

static void write_cause(struct reasons_writer *writer, const struct cause *cause)
{
    static const char *const states[] = {
        [SHARE_HELD] = "held",
        [SHARE_SHARED] = "shared",
        [SHARE_PASSING] = "passing",
        [SHARE_WOKEN] = "woken",
        [SHARE_RESUMING] = "resuming",
        [SHARE_NO_HOLDER] = "holder unknown",
        [SHARE_NO_WAKER] = "waker unknown",
        [SHARE_TIMED_OUT] = "timed out",
        [SHARE_FAILED] = "failed",
        [SHARE_OPEN] = "open",
    };
    static const char *const ends[] = {[CAUSE_CYCLE] = "cycle", [CAUSE_TOO_FAR] = "too far"};
    const struct share *share = &cause->first;
    struct json *json = writer->json;

    json_break(json, "\n      ");
    json_open_object(json, NULL);
    json_string(json, "kind", lock_kind_name(share->lock_kind));
    fprintf(json_value(json, "address"), "\"0x%" PRIx64 "\"", share->address);
    write_if_string(json, "name", cause->lock_name);
    json_string(json, "state", states[share->kind]);
    json_number(json, "time_ns", cause->time);
    json_number(json, "unsure_ns", cause->unsure);
    json_number(json, "waits", cause->waits);
    write_if_number(json, "tid", share->tid != 0, share->tid);
    write_if_string(json, "thread", share->thread ? share->thread->id.name : NULL);
    write_if_string(json, "chain_end", ends[cause->end]);
    if (cause->activity)
        write_activity(writer, cause->activity);
    else
        json_null(json, "meanwhile");
    json_close_object(json);
}

void reasons_write_json(struct reasons_writer *writer, const struct reasons *reasons)
{
    static const struct reasons none;
    struct json *json = writer->json;

    reasons = reasons ? reasons : &none;

    uint64_t rest = reasons->lock_time;

    json_open_array(json, "outcomes");
    for (size_t i = 0; i < reasons->outcomes.count; i++)
        write_outcome(json, &reasons->outcomes.items[i]);
    json_close_array(json);
    json_open_array(json, "locks");
    for (size_t i = 0; i < MIN(reasons->causes.count, SLOWEST_MOST_CAUSES); i++) {
        write_cause(writer, &reasons->causes.items[i]);
        rest -= MIN(rest, reasons->causes.items[i].time);
    }
    json_close_array(json);
    json_number(json, "other_locks_ns", rest);
}
