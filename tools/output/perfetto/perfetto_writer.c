/* Writes TracePackets, all in one sequence. Perfetto sorts them by time, and keeps the order of
   those that have the same. */
#include "output/perfetto/perfetto_writer.h"

#include "output/signatures.h"
#include "util/cli.h"
#include "util/escape.h"

#include <stdlib.h>
#include <string.h>

/* The numbers of the fields, from perfetto_trace.proto. */
enum {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,

    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,

    PROCESS_PID = 1,
    PROCESS_NAME = 6,
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,

    INTERNED_CATEGORIES = 1,
    INTERNED_NAMES = 2,
    ENTRY_IID = 1,
    ENTRY_NAME = 2,

    EVENT_CATEGORY_IID = 3,
    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK = 11,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_COUNTER = 30,
    EVENT_DOUBLE_COUNTER = 44,

    ARGUMENT_UNSIGNED = 3,
    ARGUMENT_SIGNED = 4,
    ARGUMENT_DOUBLE = 5,
    ARGUMENT_STRING = 6,
    ARGUMENT_NAME = 10,
    ARGUMENT_ARRAY = 12,
};

#define SEQUENCE 1
#define NEEDS_INCREMENTAL_STATE 2
#define BATCH_SIZE 65536

/* A thread's or fiber's uuid is its tid. The others have a kind, a pid and a number in them. */
enum uuid_kind {
    UUID_PROCESS = 1,
    UUID_COUNTER,
    UUID_SPAN,
};

#define GLOBAL_UUID ((uint64_t)1 << 32)

static uint64_t make_uuid(const struct perfetto_writer *writer, enum uuid_kind kind,
                          uint64_t number)
{
    return (uint64_t)kind << 62 | (uint64_t)writer->pid << 36 | number;
}

void perfetto_start(struct perfetto_writer *writer, struct functions *functions, FILE *output)
{
    *writer = (struct perfetto_writer){
        .output = output,
        .names = export_names_start(functions, escape_terminal),
        .interned = xalloc_zeroed(functions->all.count, sizeof *writer->interned),
    };
    fputs(PERFETTO_SIGNATURE, output);
}

static void write_batch(struct perfetto_writer *writer)
{
    if (writer->message.size)
        fwrite(writer->message.bytes, 1, writer->message.size, writer->output);
    writer->message.size = 0;
    cli_check_output(writer->output);
}

void perfetto_finish(struct perfetto_writer *writer)
{
    write_batch(writer);
    free(writer->message.bytes);
    free(writer->interned);
    keymap_free(&writer->counters);
    export_ids_free(&writer->ids);
    export_names_free(&writer->names);
}

static void open_packet(struct perfetto_writer *writer)
{
    writer->packet = protobuf_open(&writer->message, TRACE_PACKET);
    protobuf_number(&writer->message, PACKET_SEQUENCE, SEQUENCE);
}

void perfetto_close(struct perfetto_writer *writer)
{
    protobuf_close(&writer->message, writer->event);
    protobuf_close(&writer->message, writer->packet);
    if (writer->message.size >= BATCH_SIZE)
        write_batch(writer);
}

/* A protocol buffer's strings must be UTF-8. */
static void put_text(struct perfetto_writer *writer, unsigned field, const char *text)
{
    char *spelling = export_spell(escape_terminal, text);

    protobuf_string(&writer->message, field, spelling);
    free(spelling);
}

static void open_track(struct perfetto_writer *writer, uint64_t uuid)
{
    open_packet(writer);
    writer->event = protobuf_open(&writer->message, PACKET_TRACK);
    protobuf_number(&writer->message, TRACK_UUID, uuid);
}

static void open_child_track(struct perfetto_writer *writer, uint64_t uuid, const char *name)
{
    open_track(writer, uuid);
    protobuf_number(&writer->message, TRACK_PARENT, make_uuid(writer, UUID_PROCESS, 0));
    put_text(writer, TRACK_NAME, name);
}

static void describe_process(struct perfetto_writer *writer, const struct trace *trace)
{
    writer->trace = trace;
    writer->pid = export_claim_pid(&writer->ids, trace);
    open_track(writer, make_uuid(writer, UUID_PROCESS, 0));

    const size_t process = protobuf_open(&writer->message, TRACK_PROCESS);

    protobuf_number(&writer->message, PROCESS_PID, writer->pid);
    put_text(writer, PROCESS_NAME, trace_title(trace));
    protobuf_close(&writer->message, process);
    perfetto_close(writer);
}

static void describe_track(struct perfetto_writer *writer, struct track *track)
{
    char buffer[TRACK_NAME_SIZE];
    const char *name = export_track_name(buffer, track);

    track->tag = export_claim_tid(&writer->ids, track);
    if (track->fiber) {
        open_child_track(writer, track->tag, name);
    } else {
        open_track(writer, track->tag);

        const size_t thread = protobuf_open(&writer->message, TRACK_THREAD);

        protobuf_number(&writer->message, THREAD_PID, writer->pid);
        protobuf_number(&writer->message, THREAD_TID, track->tag);
        put_text(writer, THREAD_NAME, name);
        protobuf_close(&writer->message, thread);
    }
    perfetto_close(writer);
}

uint64_t perfetto_track(struct perfetto_writer *writer, const struct trace *trace,
                        struct track *track)
{
    if (writer->trace != trace)
        describe_process(writer, trace);
    if (track && !track->tag)
        describe_track(writer, track);
    return track ? track->tag : make_uuid(writer, UUID_PROCESS, 0);
}

uint64_t perfetto_global_track(struct perfetto_writer *writer)
{
    if (!writer->has_global_track) {
        writer->has_global_track = true;
        open_track(writer, GLOBAL_UUID);
        put_text(writer, TRACK_NAME, "global");
        perfetto_close(writer);
    }
    return GLOBAL_UUID;
}

uint64_t perfetto_counter_track(struct perfetto_writer *writer, uint32_t function)
{
    const uint64_t uuid = make_uuid(writer, UUID_COUNTER, function);
    struct functions *functions = writer->names.functions;

    if (keymap_get(&writer->counters, uuid))
        return uuid;

    char *name = xalloc_format("%s: %s", function_domain(functions, function),
                               function_name(functions, function));

    keymap_put(&writer->counters, uuid, 1);
    open_child_track(writer, uuid, name);
    protobuf_string(&writer->message, TRACK_COUNTER, "");
    perfetto_close(writer);
    free(name);
    return uuid;
}

/* Spans need not nest, so each has a track. Perfetto shows those of one name as one. */
uint64_t perfetto_span_track(struct perfetto_writer *writer, uint64_t span, const char *name)
{
    const uint64_t uuid = make_uuid(writer, UUID_SPAN, span);

    open_child_track(writer, uuid, name);
    perfetto_close(writer);
    return uuid;
}

/* `table` is also the function's bit in `interned`. */
static void intern(struct perfetto_writer *writer, unsigned table, uint32_t function)
{
    if (writer->interned[function] & table)
        return;
    writer->interned[function] |= (uint8_t)table;
    open_packet(writer);
    protobuf_number(&writer->message, PACKET_FLAGS, NEEDS_INCREMENTAL_STATE);
    writer->event = protobuf_open(&writer->message, PACKET_INTERNED);

    const size_t entry = protobuf_open(&writer->message, table);

    protobuf_number(&writer->message, ENTRY_IID, function + 1);
    protobuf_string(&writer->message, ENTRY_NAME, export_name(&writer->names, function));
    protobuf_close(&writer->message, entry);
    perfetto_close(writer);
}

void perfetto_open(struct perfetto_writer *writer, uint64_t uuid, enum perfetto_type type,
                   uint64_t ns)
{
    writer->events += type != PERFETTO_END;
    open_packet(writer);
    protobuf_number(&writer->message, PACKET_TIMESTAMP, ns);
    protobuf_number(&writer->message, PACKET_FLAGS, NEEDS_INCREMENTAL_STATE);
    writer->event = protobuf_open(&writer->message, PACKET_EVENT);
    protobuf_number(&writer->message, EVENT_TYPE, type);
    protobuf_number(&writer->message, EVENT_TRACK, uuid);
}

void perfetto_open_function(struct perfetto_writer *writer, uint64_t uuid, enum perfetto_type type,
                            uint64_t ns, uint32_t function)
{
    const uint32_t domain = writer->names.functions->all.items[function].domain;

    intern(writer, INTERNED_NAMES, function);
    if (domain)
        intern(writer, INTERNED_CATEGORIES, domain);
    perfetto_open(writer, uuid, type, ns);
    protobuf_number(&writer->message, EVENT_NAME_IID, function + 1);
    if (domain)
        protobuf_number(&writer->message, EVENT_CATEGORY_IID, domain + 1);
}

void perfetto_open_named(struct perfetto_writer *writer, uint64_t uuid, enum perfetto_type type,
                         uint64_t ns, const char *category, const char *name)
{
    perfetto_open(writer, uuid, type, ns);
    protobuf_string(&writer->message, EVENT_CATEGORY, category);
    put_text(writer, EVENT_NAME, name);
}

static void put_number(struct protobuf *message, enum sled_value_type type, uint64_t word)
{
    if (type == SLED_VALUE_DOUBLE)
        protobuf_double(message, ARGUMENT_DOUBLE, word);
    else
        protobuf_number(message, type == SLED_VALUE_SIGNED ? ARGUMENT_SIGNED : ARGUMENT_UNSIGNED,
                        word);
}

void perfetto_add_value(struct perfetto_writer *writer, const char *key, const struct value *value)
{
    struct protobuf *message = &writer->message;
    const size_t argument = protobuf_open(message, EVENT_ARGUMENT);

    protobuf_string(message, ARGUMENT_NAME, key);
    if (value->type == SLED_VALUE_TEXT || !value->count) {
        put_text(writer, ARGUMENT_STRING, value->text);
    } else if (value->count == 1) {
        put_number(message, value->type, value->words[0]);
    } else {
        for (size_t i = 0; i < value->count; i++) {
            const size_t item = protobuf_open(message, ARGUMENT_ARRAY);

            put_number(message, value->type, value->words[i]);
            protobuf_close(message, item);
        }
    }
    protobuf_close(message, argument);
}

void perfetto_add_text(struct perfetto_writer *writer, const char *key, const char *text)
{
    if (*text)
        perfetto_add_value(writer, key, &(struct value){SLED_VALUE_TEXT, .text = text});
}

void perfetto_add_number(struct perfetto_writer *writer, const char *key, uint64_t number)
{
    const struct value value = value_if(true, &number);

    perfetto_add_value(writer, key, &value);
}

void perfetto_set_counter(struct perfetto_writer *writer, const struct value *value)
{
    uint64_t word = value->words[0];
    const bool is_too_large = value->type == SLED_VALUE_UNSIGNED && word > INT64_MAX;

    if (is_too_large)
        memcpy(&word, &(double){(double)word}, sizeof word);
    if (is_too_large || value->type == SLED_VALUE_DOUBLE)
        protobuf_double(&writer->message, EVENT_DOUBLE_COUNTER, word);
    else
        protobuf_number(&writer->message, EVENT_COUNTER, word);
}
