#include "output/html/html_calls.h"

#include "output/html/html_fields.h"
#include "replay/call_marks.h"

enum {
    MOST_BYTES = 4500000,
    DETAIL_BYTES = 200,
    VALUES_BYTES = 2000
};

static void write_timeline(const struct overview *report, const struct overview_slow_call *slow,
                           struct json *json)
{
    const struct timeline *timeline = &slow->timeline;

    json_number(json, "grain", timeline->grain);
    json_number(json, "cutAtLevel", timeline->is_cut ? TIMELINE_LEVELS : 0);
    json_open_array(json, "bars");
    for (size_t i = 0; i < timeline->bars.count; i++) {
        const struct timeline_bar *bar = &timeline->bars.items[i];

        json_open_array(json, NULL);
        json_number(json, NULL, bar->level);
        json_signed(json, NULL, (int32_t)bar->row);
        json_number(json, NULL, bar->start - slow->call.start);
        json_number(json, NULL, bar->end - bar->start);
        json_number(json, NULL, bar->total);
        json_number(json, NULL, bar->calls);
        json_number(json, NULL, bar->marks | html_row_marks(report, bar->row));
        json_number(json, NULL, bar->has_folded);
        html_write_off(report, NULL, bar->off, json);
        if (report->has_split && bar->detail)
            html_write_text(json, NULL, bar->detail, DETAIL_BYTES);
        json_close_array(json);
    }
    json_close_array(json);
}

static void write_slow_call(const struct overview *report, uint32_t row,
                            const struct overview_slow_call *slow, struct json *json)
{
    const struct call *call = &slow->call;
    char argument[ARGUMENT_TEXT_SIZE];

    json_open_object(json, NULL);
    json_number(json, "row", row);
    json_number(json, "start", call->start);
    json_number(json, "length", call->end - call->start);
    json_number(json, "total", call->total);
    json_number(json, "duration", call_duration(call));
    json_string(json, "bound",
                call->ending == CALL_UNENDED ? "unknown" : marks_bound_text(call_marks(call)));
    json_number(json, "marks", call_marks(call) | html_row_marks(report, row));
    json_string(json, "argument", argument_text(argument, call));
    json_number(json, "pid", slow->trace->header.pid);
    json_number(json, "tid", slow->thread->id.tid);
    html_write_text(json, "thread", slow->thread->id.name, HTML_LABEL_BYTES);
    json_number(json, "stalled", call->stalled);
    html_write_off(report, "off", call_off(call), json);
    if (slow->detail)
        html_write_text(json, "detail", slow->detail, DETAIL_BYTES);
    if (slow->values)
        html_write_text(json, "values", slow->values, VALUES_BYTES);
    write_timeline(report, slow, json);
    json_close_object(json);
}

/* Every function's slowest call goes before any function's second slowest. */
void html_write_calls(const struct overview *report, struct json *json)
{
    size_t written = 0, left_out = 0;

    json_break(json, "\n");
    json_open_array(json, "slowCalls");
    for (uint32_t rank = 0; rank < OVERVIEW_SLOW_CALLS; rank++) {
        for (size_t i = 0; i < report->timed.count; i++) {
            const struct overview_row *row = &report->rows.items[report->timed.items[i]];

            if (rank >= row->slow_count)
                continue;
            if (ftell(json->output) > MOST_BYTES || !row->slowest[rank].is_drawn) {
                left_out++;
                continue;
            }
            if (written++)
                json_break(json, "\n");
            write_slow_call(report, report->timed.items[i], &row->slowest[rank], json);
        }
    }
    json_close_array(json);
    json_number(json, "slowCallsLeftOut", left_out);
    json_number(json, "timedLeftOut", report->timed_left_out);
}
