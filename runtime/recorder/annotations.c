/* Tasks are one word each, appended as the recorder's assembly would. The rest is rare enough for
   the slow path. */
#include "recorder/annotations.h"

#include "os/clock.h"
#include "os/lock.h"
#include "session/job.h"
#include "recorder/backend.h"
#include "recorder/log/metadata.h"
#include "recorder/file/writer.h"

#include <string.h>

enum {
    METADATA_HEAD_WORDS = 5,
};

/* One event: an extended one of `type`, or if that is 0, a word of `kind`. */
struct note {
    struct label *label;
    unsigned kind;
    enum sled_extended_type type;
    uint64_t *payload; /* its first word is left for the label */
    uint16_t words;
};

struct count {
    struct label *label;
    enum sled_value_type type;
    uint64_t value;
    bool add;
};

static bool write_note(struct log *log, uint64_t time, const void *argument)
{
    const struct note *note = argument;

    if (!note->label) {
        writer_out_of_memory();
        return false;
    }
    if (!metadata_write_label(note->label))
        return false;
    if (!note->type)
        return log_event(log, note->kind, note->label->id, time);
    note->payload[0] = note->label->id;
    return log_extended(log, note->type, note->payload, note->words, time);
}

#define EXTENDED(label, type, ...)                                      \
    (&(const struct note){label, 0, type, (uint64_t[]){0, __VA_ARGS__}, \
                          sizeof((uint64_t[]){0, __VA_ARGS__}) / sizeof(uint64_t)})

static __attribute__((noinline)) void append_slowly(unsigned kind, struct label *label)
{
    recorder_write(write_note, &(const struct note){.label = label, .kind = kind});
}

static inline void append(unsigned kind, struct label *label)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);

    if (UNLIKELY(!label || label->trace != writer_serial() ||
                 !hot_append(cursor, 1, kind, label->id, clock_ticks())))
        append_slowly(kind, label);
}

void annotate_task_begin(struct label *label)
{
    append(SLED_EVENT_TASK_BEGIN, label);
}

void annotate_task_end(struct domain *domain)
{
    append(SLED_EVENT_TASK_END, domain ? &domain->label : NULL);
}

void annotate_marker(struct label *label, enum sled_trace_scope scope)
{
    recorder_write(write_note, EXTENDED(label, SLED_EXTENDED_MARKER, scope));
}

void annotate_span_begin(struct label *label, enum sled_span_kind kind, uint64_t key)
{
    recorder_write(write_note, EXTENDED(label, SLED_EXTENDED_SPAN_BEGIN, kind, key));
}

void annotate_span_end(struct label *label, enum sled_span_kind kind, uint64_t key)
{
    recorder_write(write_note, EXTENDED(label, SLED_EXTENDED_SPAN_END, kind, key));
}

void annotate_span(struct label *label, enum sled_span_kind kind, uint64_t key, uint64_t begin,
                   uint64_t end)
{
    recorder_write(write_note, EXTENDED(label, SLED_EXTENDED_SPAN, kind, key, begin, end));
}

static bool write_metadata(struct log *log, uint64_t time, const void *argument)
{
    const struct metadata *metadata = argument;
    const size_t unit = metadata->type == SLED_VALUE_TEXT ? 1 : sizeof(uint64_t);
    const size_t count = metadata->count < ANNOTATION_MAX_BYTES / unit
                             ? metadata->count
                             : ANNOTATION_MAX_BYTES / unit;
    uint64_t payload[METADATA_HEAD_WORDS + ANNOTATION_MAX_BYTES / sizeof(uint64_t)] = {
        0, metadata->scope, metadata->type, count, metadata->span_key};
    const size_t words =
        METADATA_HEAD_WORDS + round_up(count * unit, sizeof *payload) / sizeof *payload;

    memcpy(payload + METADATA_HEAD_WORDS, metadata->values, count * unit);
    return write_note(
        log, time,
        &(const struct note){metadata->key, 0, SLED_EXTENDED_METADATA, payload, (uint16_t)words});
}

void annotate_metadata(const struct metadata *metadata)
{
    recorder_write(write_metadata, metadata);
}

/* The lock makes values and their times agree across threads. */
static bool write_count(struct log *log, uint64_t time, const void *argument)
{
    const struct count *count = argument;
    uint64_t value = count->value;

    if (count->label) {
        lock(LOCK_NAMES);
        value += count->add ? count->label->value : 0;
        count->label->value = value;
        time = clock_ticks();
        unlock(LOCK_NAMES);
    }
    return write_note(log, time, EXTENDED(count->label, SLED_EXTENDED_COUNTER, count->type, value));
}

void annotate_counter(struct label *label, enum sled_value_type type, uint64_t value, bool add)
{
    recorder_write(write_count, &(const struct count){label, type, value, add});
}

static bool write_nothing(struct log *log, uint64_t time, const void *unused)
{
    (void)log, (void)time, (void)unused;
    return true;
}

static void name_job(struct thread *thread, void *name)
{
    memcpy(thread->log.given_name, name, sizeof thread->log.given_name);
}

static bool write_name(struct log *log, uint64_t time, const void *unused)
{
    (void)time, (void)unused;
    return log_name(log, "");
}

void annotate_thread_name(const char *name, size_t length)
{
    char given[sizeof hot.thread->log.given_name];
    struct text text = text_in(given, sizeof given);

    text_add(&text, name, length);
    thread_run(name_job, given);
    recorder_write(write_name, NULL);
}

static void ignore_job(struct thread *thread, void *unused)
{
    (void)unused;
    thread->ignored = true;
    thread->callout_revision = NO_REVISION;
}

void annotate_ignore_thread(void)
{
    thread_run(ignore_job, NULL);
    recorder_write(write_nothing, NULL);
}

static bool write_pause(struct log *log, uint64_t time, const void *paused)
{
    static uint32_t noted; /* the trace that was last told */

    /* A profile keeps no events, so this one would pass unseen. */
    if (session.options.mode == MODE_PROFILE &&
        __atomic_exchange_n(&noted, log->trace, __ATOMIC_RELAXED) != log->trace) {
        static const _Alignas(uint64_t) char note[64] =
            "the program paused tracing, and calls made then are left out";

        if (!writer_append(SLED_CHUNK_NOTE, note, sizeof note))
            return false;
    }
    return log_extended(log, SLED_EXTENDED_PAUSE, paused, 1, time);
}

void annotate_pause(bool paused)
{
    const uint64_t word = paused;

    if (paused == session_is_paused())
        return;
    if (paused)
        recorder_write(write_pause, &word);
    session_pause(paused);
    recorder_write(paused ? write_nothing : write_pause, &word);
}

static void warning_job(struct thread *thread, void *line)
{
    (void)thread;
    session_warn(line);
}

void annotate_warning(const char *line)
{
    thread_run(warning_job, (void *)line);
}
