/* The report of what each trace holds: its process, modules and threads, and how it ended. */
#include "output/report/report.h"

#include "output/report/info_annotations.h"
#include "output/report/info_values.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/xalloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct page {
    FILE *output;
    enum table_format format;
    struct traces *traces;
    struct json *json;
};

/* Text shows a key with no unit, since its values carry their own. */
static void begin_field(const struct page *page, const char *key)
{
    const char *unit = strstr(key, "_ns");

    if (page->format == TABLE_JSON) {
        json_break(page->json, "\n");
        json_value(page->json, key);
    } else {
        fprintf(page->output, "%-13.*s", (int)(unit ? (size_t)(unit - key) : strlen(key)), key);
    }
}

static void end_field(const struct page *page)
{
    if (page->format != TABLE_JSON)
        fputc('\n', page->output);
}

static void write_string(const struct page *page, const char *key, const char *text)
{
    begin_field(page, key);
    (page->format == TABLE_JSON ? escape_json : escape_terminal)(page->output, text);
    end_field(page);
}

static void write_number(const struct page *page, const char *key, uint64_t number)
{
    begin_field(page, key);
    fprintf(page->output, "%" PRIu64, number);
    end_field(page);
}

static void write_time(const struct page *page, const char *key, uint64_t ns)
{
    char text[TABLE_CELL_SIZE];

    if (page->format == TABLE_JSON)
        write_number(page, key, ns);
    else
        write_string(page, key, table_format_time(text, ns));
}

static void write_command(const struct page *page, const struct trace *trace)
{
    const bool is_json = page->format == TABLE_JSON;
    struct json words = {page->output, .is_spaced = true};

    begin_field(page, "command");
    if (is_json)
        json_open_array(&words, NULL);
    for (const char *word = trace->arguments; word && word < trace->arguments_end;
         word += strlen(word) + 1) {
        if (is_json) {
            json_string(&words, NULL, word);
        } else {
            fputs(word == trace->arguments ? "" : " ", page->output);
            escape_terminal(page->output, word);
        }
    }
    if (is_json)
        json_close_array(&words);
    end_field(page);
}

static void write_date(const struct page *page, const char *key, uint64_t realtime_ns)
{
    const time_t seconds = (time_t)(realtime_ns / 1000000000);
    char text[64] = "";
    struct tm date;

    if (gmtime_r(&seconds, &date))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &date);
    write_string(page, key, text);
}

static uint32_t tid_of(const struct trace *trace, uint32_t thread)
{
    for (size_t i = 0; i < trace->threads.count; i++)
        if (trace->threads.items[i].id.thread == thread)
            return trace->threads.items[i].id.tid;
    return 0;
}

static void write_stuck_call(const struct page *page, const struct trace *trace, uint64_t ns)
{
    static const char *const marks[] = {[SLED_TRIGGER_LAPSED] = "may have ended",
                                        [SLED_TRIGGER_BEGUN_EARLIER] = "at least",
                                        [SLED_TRIGGER_LAPSED | SLED_TRIGGER_BEGUN_EARLIER] =
                                            "at least, or may have ended"};
    const struct sled_trace_trigger *trigger = &trace->trigger;
    const uint32_t tid = trigger->marks & SLED_TRIGGER_BEGUN_EARLIER
                             ? trigger->thread
                             : tid_of(trace, trigger->thread);

    write_string(page, "stuck_call",
                 function_name(&page->traces->functions, trace_function(trace, trigger->function)));
    if (tid)
        write_number(page, "stuck_tid", tid);
    write_time(page, "stuck_time_ns", ns - trace_ns(trace, trigger->begin_ticks));
    if (trigger->marks && trigger->marks < SLED_COUNT(marks))
        write_string(page, "stuck_marks", marks[trigger->marks]);
}

static void write_trigger(const struct page *page, const struct trace *trace)
{
    static const char *const reasons[] = {[SLED_TRIGGER_SLOW] = "slow call",
                                          [SLED_TRIGGER_SIGNAL] = "signal",
                                          [SLED_TRIGGER_REQUEST] = "request",
                                          [SLED_TRIGGER_STUCK] = "stuck call"};
    const struct sled_trace_trigger *trigger = &trace->trigger;
    const uint64_t ns = trace_ns(trace, trigger->ticks);
    const uint32_t span = trace_slow_span(trace);

    write_string(page, "trigger",
                 span                                    ? "slow span"
                 : trigger->reason < SLED_COUNT(reasons) ? reasons[trigger->reason]
                                                         : "unknown");
    write_time(page, "triggered_ns", ns - page->traces->origin_ns);
    if (trigger->reason == SLED_TRIGGER_STUCK)
        write_stuck_call(page, trace, ns);
    if (trigger->reason != SLED_TRIGGER_SLOW)
        return;
    write_string(page, span ? "slow_span" : "slow_call",
                 function_name(&page->traces->functions,
                               span ? span : trace_function(trace, trigger->function)));
    write_number(page, "slow_tid", tid_of(trace, trigger->thread));
    write_time(page, "slow_time_ns", ns - trace_ns(trace, trigger->begin_ticks));
    if (trigger->marks & SLED_TRIGGER_LAPSED)
        write_string(page, "slow_marks", "at most");
}

static void write_cost(const struct page *page, uint64_t ns)
{
    char time[TABLE_CELL_SIZE];

    begin_field(page, "call_cost_ns");
    if (page->format == TABLE_JSON)
        fprintf(page->output, "%" PRIu64, ns);
    else
        fprintf(page->output, "%s (an estimate; times include it)", table_format_time(time, ns));
    end_field(page);
}

static void write_stalls(const struct page *page, const struct trace *trace)
{
    uint64_t count = trace->header.stalls, ns = trace_duration_ns(trace, trace->header.stall_ticks);

    for (size_t i = 0; i < trace->threads.count; i++) {
        count += trace->threads.items[i].stalls;
        ns += trace->threads.items[i].stalled_ns;
    }
    if (!count && page->format != TABLE_JSON)
        return;
    write_number(page, "stalls", count);
    write_time(page, "stalled_ns", ns);
}

static void write_split_method(const struct page *page, const struct trace *trace)
{
    static const char *const methods[][2] = {
        {"switch records", "the kernel's switch records (exact)"},
        {"own clocks",
         "the threads' own clocks (long waits to 0.4 ms; one under 64 us may be missed)"},
        {"both", "the kernel's switch records (exact), but for some threads their own clocks (long "
                 "waits to 0.4 ms; one under 64 us may be missed)"},
    };
    const unsigned used = (trace->header.features & SLED_TRACE_FEATURE_SWITCH_RECORDS ? 1U : 0) |
                          (trace->header.features & SLED_TRACE_FEATURE_OWN_CLOCKS ? 2U : 0);

    if (used)
        write_string(page, "split_by", methods[used - 1][page->format != TABLE_JSON]);
}

static void write_process(const struct page *page, const struct trace *trace)
{
    uint64_t events = 0, calls = trace->profiled_calls;

    for (size_t i = 0; i < trace->threads.count; i++) {
        events += trace->threads.items[i].events;
        calls += trace->threads.items[i].calls;
    }
    write_string(page, "trace", trace->path);
    write_number(page, "bytes", trace->size);
    write_string(page, "process", trace->name);
    write_number(page, "pid", trace->header.pid);
    write_number(page, "parent_pid", trace->header.parent_pid);
    write_command(page, trace);
    write_string(page, "options", trace->options);
    write_string(page, "mode", trace->mode_name);
    if (trace->header.min_ticks)
        write_time(page, "min_time_ns", trace_duration_ns(trace, trace->header.min_ticks));
    write_string(page, "clock",
                 trace->header.clock == SLED_CLOCK_MONOTONIC ? "monotonic" : "counter");
    write_split_method(page, trace);
    if (trace->has_date)
        write_date(page, "started", trace->header.start_realtime_ns);
    write_time(page, "duration_ns", trace->end_ns - trace->start_ns);
    write_number(page, "calls", calls);
    if (!trace_is_profile(trace))
        write_number(page, "events", events);
    if (trace->header.call_ticks)
        write_cost(page, trace_duration_ns(trace, trace->header.call_ticks));
    write_stalls(page, trace);
    write_number(page, "lost_events", trace->lost_events);
    if (page->format == TABLE_JSON || trace->pauses) {
        write_number(page, "pauses", trace->pauses);
        write_time(page, "paused_ns", trace->paused_ns);
    }
    if (page->format == TABLE_JSON || trace->ignored_threads)
        write_number(page, page->format == TABLE_JSON ? "ignored_threads" : "ignored",
                     trace->ignored_threads);
    if (trace->trigger.reason)
        write_trigger(page, trace);
    write_string(page, "ending", trace->ending);
    write_string(page, "state", trace_state_name(notices_state(&trace->notices)));
}

static void write_modules(const struct page *page, const struct trace *trace,
                          const struct functions *functions)
{
    static const struct table_column columns[] = {
        {"functions", "functions", TABLE_NUMBER},
        {"patched", "patched", TABLE_NUMBER},
        {"build_id", "build id", TABLE_STRING},
        {"path", "module", TABLE_STRING},
    };
    struct table *table = table_start(page->output, page->format, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < trace->modules.count; i++) {
        const struct trace_module *module = &trace->modules.items[i];
        char build_id[2 * sizeof module->id.build_id + 1] = "";

        for (size_t byte = 0; byte < module->id.build_id_size; byte++)
            snprintf(build_id + 2 * byte, 3, "%02x", module->id.build_id[byte]);
        table_row(table, (const union table_cell[]){
                             {.number = module->id.function_count},
                             {.number = module->patched},
                             {.string = build_id},
                             {.string = functions->binaries.items[module->binary].path},
                         });
    }
    table_finish(table);
}

static struct table_column column_if(bool shown, struct table_column column)
{
    return shown ? column : (struct table_column){NULL, NULL, column.type};
}

/* A profile has no counts by thread, and a flight recording lacks threads that ended long ago. */
static void write_threads(const struct page *page, const struct trace *trace)
{
    const bool counts = !trace_is_profile(trace), flight = trace_is_flight(trace);
    const struct table_column columns[] = {
        {"tid", "tid", TABLE_NUMBER},
        column_if(counts, (struct table_column){"calls", "calls", TABLE_NUMBER}),
        column_if(counts, (struct table_column){"events", "events", TABLE_NUMBER}),
        column_if(flight, (struct table_column){"reach_ns", "reaches back", TABLE_TIME}),
        {"name", "thread", TABLE_STRING},
    };
    struct table *table = table_start(page->output, page->format, columns, SLED_COUNT(columns));
    const uint64_t end = trace->end_ns - page->traces->origin_ns;

    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];

        if ((thread->id.tid && !flight) || thread->events)
            table_row(table, (const union table_cell[]){
                                 {.number = thread->id.tid},
                                 {.number = thread->calls},
                                 {.number = thread->events},
                                 {.number = end - thread->first_ns},
                                 {.string = thread->id.name},
                             });
    }
    table_finish(table);
}

static bool is_drop(const struct sled_trace_patching *patching)
{
    return patching->by_budget && !patching->patched;
}

static bool has_drops(const struct trace *trace)
{
    for (size_t i = 0; i < trace->patchings.count; i++)
        if (is_drop(&trace->patchings.items[i]))
            return true;
    return false;
}

struct drop {
    uint64_t dropped_ns, restored_ns;
    uint32_t id;
};

static int in_order_of_time(const void *left, const void *right)
{
    const struct drop *one = left, *other = right;

    if (one->dropped_ns != other->dropped_ns)
        return one->dropped_ns < other->dropped_ns ? -1 : 1;
    if (one->restored_ns != other->restored_ns)
        return one->restored_ns < other->restored_ns ? -1 : 1;
    return (one->id > other->id) - (one->id < other->id);
}

static size_t count_alike(const struct drop *first, const struct drop *end)
{
    const struct drop *at = first;

    while (at < end && at->dropped_ns == first->dropped_ns && at->restored_ns == first->restored_ns)
        at++;
    return (size_t)(at - first);
}

static void write_drop(struct table *table, const struct drop *drop, const char *name)
{
    table_row(table, (const union table_cell[]){{.number = drop->dropped_ns},
                                                {.number = drop->restored_ns},
                                                {.string = name}});
}

/* A row for each time that the budget dropped a function. Where that is too many to read, text goes
   by time, and names only a few of those that were dropped together. */
static void write_drops(const struct page *page, const struct trace *trace)
{
    enum {
        MOST_ROWS = 100,
        NAMED_ALIKE = 3,
    };
    static const struct table_column columns[] = {
        {"dropped_ns", "dropped", TABLE_TIME},
        {"restored_ns", "restored", TABLE_TIME},
        {"function", "function", TABLE_NAME},
    };
    struct table *table = table_start(page->output, page->format, columns, SLED_COUNT(columns));
    const uint64_t origin = page->traces->origin_ns;
    ARRAY(struct drop) drops = {0};

    for (size_t i = 0; i < trace->patchings.count; i++) {
        const struct sled_trace_patching *drop = &trace->patchings.items[i], *next = drop + 1;
        const bool restored = i + 1 < trace->patchings.count && next->id == drop->id;

        if (is_drop(drop))
            *ARRAY_PUSH(&drops) = (struct drop){
                trace_ns(trace, drop->ticks) - origin,
                restored ? trace_ns(trace, next->ticks) - origin : TABLE_NO_TIME, drop->id};
    }

    const bool abridges = page->format == TABLE_TEXT && drops.count > MOST_ROWS;

    if (abridges)
        qsort(drops.items, drops.count, sizeof *drops.items, in_order_of_time);
    for (size_t i = 0, alike; i < drops.count; i += alike) {
        const struct drop *first = &drops.items[i];
        char rest[64];

        alike = abridges ? count_alike(first, drops.items + drops.count) : 1;

        const size_t named = alike > NAMED_ALIKE + 1 ? NAMED_ALIKE : alike;

        for (const struct drop *at = first; at < first + named; at++)
            write_drop(table, at,
                       function_name(&page->traces->functions, trace_function(trace, at->id)));
        if (named < alike) {
            snprintf(rest, sizeof rest, "[%zu more; --format=json lists them]", alike - named);
            write_drop(table, first, rest);
        }
    }
    table_finish(table);
    free(drops.items);
}

/* Text leaves out a table with no rows. Returns whether to write it. */
static bool begin_table(const struct page *page, const char *key, bool has_rows)
{
    if (page->format == TABLE_JSON)
        json_value(page->json, key);
    else if (has_rows)
        fputc('\n', page->output);
    return page->format == TABLE_JSON || has_rows;
}

/* Spans are paired, and so counted, only for a sink that takes annotations. */
static void pass_annotation(struct call_sink *sink, const struct annotation *annotation)
{
    (void)sink, (void)annotation;
}

static void write_tables(const struct page *page, const struct trace *trace)
{
    struct traces *traces = page->traces;

    json_break(page->json, "\n");
    if (begin_table(page, "modules", trace->modules.count))
        write_modules(page, trace, &traces->functions);
    if (begin_table(page, "threads", trace->threads.count))
        write_threads(page, trace);
    if (begin_table(page, "dropped", has_drops(trace)))
        write_drops(page, trace);
    if (!trace_is_profile(trace) && begin_table(page, "domains", trace->domains.count))
        info_write_domains(page->output, page->format, trace, &traces->functions);
    if (begin_table(page, "jit_methods", trace->jit.changes.count))
        info_write_methods(page->output, page->format, trace, traces->origin_ns);
    if (trace_has_values(trace) && begin_table(page, "values", true))
        info_write_values(page->output, page->format, trace, &traces->functions);
}

void report_info(struct traces *traces, enum table_format format, FILE *output)
{
    struct json json = {output, .is_spaced = true};
    const struct page page = {output, format, traces, &json};
    const bool is_json = format == TABLE_JSON;

    traces_replay(traces, &(struct call_sink){.annotate = pass_annotation});
    if (is_json)
        json_open_array(&json, NULL);
    for (size_t i = 0; i < traces->count; i++) {
        if (is_json)
            json_open_object(&json, NULL);
        else if (i)
            fputc('\n', output);
        write_process(&page, &traces->all[i]);
        write_tables(&page, &traces->all[i]);
        if (is_json)
            json_close_object(&json);
    }
    if (is_json) {
        json_close_array(&json);
        fputc('\n', output);
    }
}
