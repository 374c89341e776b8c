/* The words for waits are those of `sledtrace slowest`, so that the page is never surer than it. */
#include "output/html/html_timeline.h"

#include "output/html/html_fields.h"
#include "output/report/slowest_reasons.h"

#include <inttypes.h>

enum {
    DETAIL_BYTES = 200,
    NAME_BYTES = 200
};
enum {
    BAR_HAS_FOLDED = 1,
    BAR_IS_RUN = 2
};

void html_write_callee(const struct overview *report, const char *key, uint32_t function,
                       struct json *json)
{
    if (function >= TIMELINE_FIRST_GAP)
        json_signed(json, key, (int32_t)function);
    else if (overview_row_of(report, function) != OVERVIEW_OTHER_FUNCTIONS)
        json_number(json, key, overview_row_of(report, function));
    else
        html_write_text(json, key, function_name(&report->traces->functions, function), NAME_BYTES);
}

void html_write_thread(const char *key, const struct trace_thread *thread, struct json *json)
{
    html_give_text(
        json, key,
        xalloc_format(*thread->id.name ? "thread %" PRIu32 " (%s)" : "thread %" PRIu32 "%s",
                      thread->id.tid, thread->id.name),
        HTML_LABEL_BYTES);
}

void html_write_timeline(const struct overview *report, const struct timeline *timeline,
                         uint64_t origin, struct json *json)
{
    json_number(json, "grain", timeline->grain);
    json_number(json, "cutAtLevel", timeline->is_cut ? TIMELINE_LEVELS : 0);
    json_open_array(json, "bars");
    for (size_t i = 0; i < timeline->bars.count; i++) {
        const struct timeline_bar *bar = &timeline->bars.items[i];

        json_open_array(json, NULL);
        json_number(json, NULL, bar->level);
        html_write_callee(report, NULL, bar->function, json);
        json_signed(json, NULL, (int64_t)(bar->start - origin));
        json_number(json, NULL, bar->end - bar->start);
        json_number(json, NULL, bar->total);
        json_number(json, NULL, bar->calls);
        json_number(json, NULL, bar->marks);
        json_number(json, NULL,
                    (bar->has_folded ? BAR_HAS_FOLDED : 0) | (bar->is_run ? BAR_IS_RUN : 0));
        html_write_off(report, NULL, bar->off, json);
        if (report->has_split && bar->detail)
            html_write_text(json, NULL, bar->detail, DETAIL_BYTES);
        json_close_array(json);
    }
    json_close_array(json);
}

void html_write_wait(struct html_wait wait, struct json *json)
{
    struct xalloc_stream stream;
    struct reasons_writer writer = {wait.activities, wait.path.functions,
                                    .output = xalloc_stream_open(&stream)};
    char spent[SPENT_TEXT_SIZE];

    json_open_object(json, NULL);
    html_give_text(json, "path", shown_path_text(wait.path, 0, &writer.style), HTML_LINE_BYTES);
    json_number(json, "self", wait.self);
    json_number(json, "calls", wait.calls);
    json_number(json, "marks", wait.marks);
    json_string(json, "spent",
                wait.off ? spent_text(spent, running_time(wait.self, *wait.off), *wait.off) : "");
    reasons_write_text(&writer, wait.reasons, wait.self, 0);
    html_give_lines(json, "reasons", xalloc_stream_close(&stream));
    json_number(json, "hasSampled", writer.style.has_sampled_sign);
    json_close_object(json);
    shortener_free(&writer.style.names);
}

static void write_holder(const struct overview *report, const struct holder_lane *lane,
                         struct json *json)
{
    const struct activity *activity = lane->cause->activity;
    struct xalloc_stream stream;
    char address[sizeof "0x" + 16];

    json_open_object(json, NULL);
    html_write_thread("thread", activity->thread, json);
    cause_write_text(xalloc_stream_open(&stream), lane->cause);
    html_give_text(json, "cause", xalloc_stream_close(&stream), HTML_LINE_BYTES);
    snprintf(address, sizeof address, "0x%" PRIx64, lane->cause->first.address);
    json_string(json, "address", address);
    html_write_text(json, "lock", lane->cause->lock_name ? lane->cause->lock_name : address,
                    NAME_BYTES);
    json_number(json, "isUnsure", cause_is_unsure(lane->cause));
    json_open_array(json, "periods");
    for (size_t i = 0; i < activity->periods.count; i++) {
        json_open_array(json, NULL);
        json_signed(json, NULL, (int64_t)(activity->periods.items[i].start - lane->window.start));
        json_number(json, NULL, period_length(activity->periods.items[i]));
        json_close_array(json);
    }
    json_close_array(json);
    json_number(json, "periodsLeftOut", activity->later_periods);
    json_number(json, "hasFibers", lane->has_fibers);
    html_write_timeline(report, lane->has_fibers ? &(struct timeline){0} : &lane->timeline,
                        lane->window.start, json);
    json_close_object(json);
}

void html_write_holders(const struct overview *report, const void *owner, struct json *json)
{
    const struct holder_group group = holder_lanes_of(&report->holders, owner);

    json_open_array(json, "holders");
    for (size_t i = 0; i < group.count; i++)
        write_holder(report, group.lanes[i], json);
    json_close_array(json);
    json_number(json, "holdersLeftOut", group.left_out);
}
