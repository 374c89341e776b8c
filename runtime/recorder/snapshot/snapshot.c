/* A snapshot is the trace file with the rings copied out as ordinary chunks. */
#include "recorder/snapshot/snapshot.h"

#include "common/text/value.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "recorder/file/writer.h"
#include "recorder/snapshot/ring_copy.h"
#include "recorder/stores/sample_store.h"
#include "session/state.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    NOTE_SIZE = 512,
    GROWTH_ROOM = 64 << 20, /* for the file to grow meanwhile; unused pages cost nothing */
};

struct source {
    const unsigned char *bytes;
    size_t mapped_size;
};

static bool is_record(const struct sled_chunk *chunk)
{
    return chunk->kind != SLED_CHUNK_BUFFER && chunk->kind != SLED_CHUNK_SLOT &&
           chunk->kind != SLED_CHUNK_THREAD_TABLE && chunk->kind != SLED_CHUNK_PADDING;
}

static void copy_samples(struct sheet *sheet)
{
    void *body = session_options()->budget ? memory_map(SAMPLE_STORE_SIZE) : NULL;
    const size_t size = body ? sample_store_copy(body) : 0;

    if (size)
        sheet_add_chunk(sheet, SLED_CHUNK_SAMPLES, body, size);
    if (body)
        memory_unmap(body, SAMPLE_STORE_SIZE);
}

/* After the events and the samples, so as to have every name that those use. */
static void copy_records(struct sheet *sheet, const struct source *source)
{
    const uint64_t whole_size = writer_size();
    const size_t size = whole_size < source->mapped_size ? whole_size : source->mapped_size;

    for (size_t offset = sizeof(struct sled_trace_header);
         offset + sizeof(struct sled_chunk) <= size;) {
        const struct sled_chunk *chunk = (const struct sled_chunk *)(source->bytes + offset);
        const size_t extent = parts_extent_at(offset);

        if (extent) {
            offset += extent;
        } else if (sled_chunk_head_is_valid(chunk) && chunk->size <= size - offset) {
            if (is_record(chunk))
                sheet_add(sheet, chunk, chunk->size);
            offset += chunk->size;
        } else {
            offset += sizeof(uint64_t);
        }
    }
}

static bool is_stuck(const struct cause *cause)
{
    return cause->trigger.reason == SLED_TRIGGER_STUCK;
}

static const char *noun_of(const struct cause *cause)
{
    return cause->trigger.marks & SLED_TRIGGER_SPAN ? "span" : "call";
}

static void describe_shortfall(const struct snapshot_request *request, struct text *note)
{
    uint64_t enough = page_size;

    while (enough < request->shortfall + request->shortfall / 4 ||
           enough <= session_options()->buffer)
        enough *= 2;
    text_format(note, "the ring was too small to hold the start of %s %s %s; ",
                request->calls > 1 ? "each" : "the", is_stuck(&request->cause) ? "stuck" : "slow",
                noun_of(&request->cause));
    /* Then it was the other threads that took the space. */
    if (request->shortfall < session_options()->buffer) {
        text_format(note, "raise max_size, which the threads share, or ");
    } else if (enough <= OPTIONS_LARGEST_BUFFER) {
        text_format(note, "buffer=");
        value_format_size(note, enough);
        text_format(note, " would do, or ");
    }
    text_format(note, "trace less with budget= or min_time=");
}

static void describe_omissions(const struct snapshot_request *request, struct text *note)
{
    if (request->shortfall)
        describe_shortfall(request, note);
    else if (request->hold.has_loss && request->cause.subject)
        text_format(note, "some of the incident was overwritten before it could be saved; raise "
                          "max_size, or trace less with budget= or min_time=");
    else if (request->cause.remark)
        text_format(note, "%s", request->cause.remark);
}

static int complete(struct sheet *sheet, struct sled_trace_header *header,
                    const struct snapshot_request *request, const struct text *note)
{
    const struct sled_clock_point now = clock_point();
    const struct {
        struct sled_trace_trigger trigger;
        uint64_t until, span_key;
    } body = {request->cause.trigger, request->hold.until, request->cause.span_key};

    sheet_add_chunk(sheet, SLED_CHUNK_CLOCK, &now, sizeof now);
    sheet_add_chunk(sheet, SLED_CHUNK_TRIGGER, &body, sizeof body);
    if (note->length)
        sheet_add_chunk(sheet, SLED_CHUNK_NOTE, note->bytes,
                        round_up(note->length + 1, sizeof(uint64_t)));
    header->end_ticks = now.ticks;
    header->end_size = sheet_size(sheet);
    return sheet_finish(sheet, header);
}

static void describe_call(const struct snapshot_request *request, struct text *text)
{
    const struct cause *cause = &request->cause;
    const struct sled_trace_trigger *trigger = &cause->trigger;
    const bool lapsed = trigger->marks & SLED_TRIGGER_LAPSED;

    if (trigger->marks & SLED_TRIGGER_SPAN)
        text_format(text, "span ");
    text_format(text, "%.*s ", (int)(strlen(cause->subject) < 200 ? strlen(cause->subject) : 200),
                cause->subject);
    if (is_stuck(cause))
        text_format(text, "%s been open for %s", lapsed ? "may have" : "has",
                    trigger->marks & SLED_TRIGGER_BEGUN_EARLIER ? "at least " : "");
    else
        text_format(text, "took %s", lapsed ? "at most " : "");
    value_format_time(text, clock_ticks_to_ns(trigger->ticks - trigger->begin_ticks));
    if (cause->idle_ticks) {
        text_format(text, " (");
        value_format_time(text, clock_ticks_to_ns(cause->idle_ticks));
        text_format(text, " of it idle)");
    }
    if (cause->tid)
        text_format(text, " in thread %u", cause->tid);
    if (request->calls > 1)
        text_format(text, ", the %s of %" PRIu64 " %s %ss that overlap",
                    is_stuck(cause) ? "first" : "worst", request->calls,
                    is_stuck(cause) ? "stuck" : "slow", noun_of(cause));
}

static void announce(const struct snapshot_request *request, const char *path,
                     const struct text *note)
{
    char call[400];
    struct text text = text_in(call, sizeof call);

    if (request->cause.subject) {
        describe_call(request, &text);
        message("%s; the snapshot is in %s%s%s", call, path, note->length ? ", but " : "",
                note->bytes);
    } else {
        message("a snapshot is in %s", path);
    }
}

static int save(struct sheet *sheet, const struct source *source,
                const struct snapshot_request *request)
{
    _Alignas(uint64_t) char note_bytes[NOTE_SIZE] = {0};
    char line[768];
    struct text note = text_in(note_bytes, sizeof note_bytes), problem = text_in(line, sizeof line);
    struct sled_trace_header header = *(const struct sled_trace_header *)source->bytes;

    sheet->file.path = request->path;
    sheet->file.mark = request->mark;
    sheet->file.problem = &problem;
    /* Until it is whole, it reads as cut off. */
    header.ending = SLED_ENDING_SNAPSHOT;
    header.end_ticks = clock_ticks();
    header.end_size = source->mapped_size;
    sheet_add(sheet, &header, sizeof header);
    if (ring_copy_all(sheet, &request->hold, &request->cause.trigger))
        header.features |= SLED_TRACE_FEATURE_GAPS;
    copy_samples(sheet);
    copy_records(sheet, source);
    describe_omissions(request, &note);

    const int error = complete(sheet, &header, request, &note);

    sheet->file.problem = NULL;
    if (error && !(error == EFBIG && request->has_other_way))
        message("no snapshot was saved: %s", line);
    else if (!error && (request->announce || note.length))
        announce(request, output_short_path(&sheet->file.output), &note);
    return error;
}

int snapshot_save(struct snapshot_request *request, char *saved_path)
{
    const size_t mapped_size = round_up(2 * writer_size() + GROWTH_ROOM, page_size);
    const struct source source = {beside_map_trace(mapped_size), mapped_size};
    struct sheet *sheet = source.bytes ? memory_map(sizeof *sheet) : NULL;
    const int error = sheet ? save(sheet, &source, request) : ENOMEM;

    request->size = sheet ? sheet_size(sheet) : 0;
    if (!error && saved_path)
        memcpy(saved_path, sheet->file.output.path, sizeof sheet->file.output.path);
    if (sheet)
        memory_unmap(sheet, sizeof *sheet);
    else
        message("no snapshot was saved: out of memory, or the trace cannot be opened");
    if (source.bytes)
        memory_unmap((void *)source.bytes, mapped_size);
    return error;
}
