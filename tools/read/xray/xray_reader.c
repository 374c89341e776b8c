/* Turns the records of an XRay log into plain events. */
#include "read/xray/xray_reader.h"

#include "read/xray/xray_log.h"

static struct plain_event decode(const struct trace *trace, const struct xray_record *record,
                                 uint32_t thread)
{
    struct plain_event event = {
        .kind = PLAIN_ENTRY, .thread = thread, .function = trace_function(trace, record->id)};

    if (record->type == XRAY_ARGUMENT_RECORD) {
        event.kind = PLAIN_ARGUMENT;
        event.argument = record->argument.value;
        return event;
    }
    event.ticks = record->call.ticks;
    if (record->kind == XRAY_EXIT)
        event.kind = PLAIN_EXIT;
    else if (record->kind == XRAY_TAIL)
        event.kind = PLAIN_JUMP;
    return event;
}

static void read_run(struct xray_cursor *cursor, struct plain_event_sink *sink)
{
    const struct xray_log *log = cursor->trace->reader_state;
    uint64_t latest_key = 0;
    uint32_t number = 0;

    while (xray_cursor_advance(cursor)) {
        for (size_t i = 0; i < cursor->count; i++) {
            const struct xray_record *record = &cursor->records[i];
            const uint64_t key = xray_thread_key(log, record);

            if (!number || key != latest_key)
                number = keymap_get(&log->threads, key);
            latest_key = key;
            if (!number || !xray_record_is_sound(record))
                continue;

            const struct plain_event event = decode(cursor->trace, record, number - 1);

            sink->take(sink, &event);
        }
    }
}

static void read_plain_events(const struct trace *trace, struct plain_event_sink *sink)
{
    const struct xray_log *log = trace->reader_state;
    struct xray_cursor cursor = {.trace = trace};

    for (size_t i = 0; i < log->runs.count; i++) {
        const struct xray_run *run = &log->runs.items[i];

        if (i && run[-1].thread != run->thread)
            sink->take(sink,
                       &(struct plain_event){.kind = PLAIN_THREAD_END, .thread = run[-1].thread});
        cursor.offset = run->start;
        cursor.end = run->end;
        read_run(&cursor, sink);
    }
}

const struct reader xray_reader = {
    .open = xray_log_open,
    .read_plain_events = read_plain_events,
    .close = xray_log_close,
};
