/* Tasks, markers, spans and short metadata are appended on the fast path, once the trace has their
   label. The rest needs a lock or a large stack, and so takes the slow path. */
#include "recorder/annotations.h"

#include "os/clock.h"
#include "os/lock.h"
#include "session/job.h"
#include "recorder/append_words.h"
#include "recorder/log/thread_log.h"
#include "recorder/slow_path.h"
#include "recorder/snapshot/slow_span.h"
#include "session/session.h"
#include "recorder/log/metadata.h"
#include "recorder/file/writer.h"

#include <string.h>

enum {
    METADATA_HEAD_WORDS = 5,
    /* Longer values are not copied onto the program's stack, which may be small. */
    SHORT_METADATA_WORDS = 8,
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
    slow_path_write(write_note, &(const struct note){.label = label, .kind = kind});
}

static inline void append(unsigned kind, struct label *label)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);

    if (UNLIKELY(!label || label->trace != writer_serial() ||
                 !hot_append(cursor, 1, kind, label->id, clock_ticks())))
        append_slowly(kind, label);
}

/* A limit of 0 may mean that the slow path still wants to ask for the thread's name. */
static bool append_note(const struct note *note)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);

    if (!note->label || note->label->trace != writer_serial() || !hot.limit)
        return false;
    note->payload[0] = note->label->id;
    return append_words(cursor, note->type, note->payload, note->words, clock_ticks());
}

static void append_extended(const struct note *note)
{
    if (!append_note(note))
        slow_path_write(write_note, note);
}

void annotate_task_begin(struct label *label)
{
    append(SLED_EVENT_TASK_BEGIN, label);
}

void annotate_task_end(struct domain *domain)
{
    append(SLED_EVENT_TASK_END, domain ? &domain->label : NULL);
}

void annotate_keyed_task(struct label *label, uint64_t key, bool ends)
{
    append_extended(EXTENDED(label, SLED_EXTENDED_KEYED_TASK, key, ends));
}

void annotate_marker(struct label *label, enum sled_trace_scope scope)
{
    append_extended(EXTENDED(label, SLED_EXTENDED_MARKER, scope));
}

/* The clock is read before a begin and after an end, so that a trigger's times hold both events. */
static void begin_span(const struct note *note, const void *scope, uint64_t key)
{
    const bool is_watched = scope && slow_span_is_watched(note->label);
    const uint64_t time = is_watched ? clock_ticks() : 0;

    append_extended(note);
    if (is_watched && !slow_span_begin(scope, key, note->label, time))
        annotate_warning(SLOW_SPAN_OVERFLOW);
}

static bool write_slow_span(struct log *log, uint64_t time, const void *span)
{
    slow_span_save(span, log, time);
    return true;
}

static void end_span(const struct note *note, const void *scope, uint64_t key)
{
    struct watched_span span;

    append_extended(note);
    if (scope && slow_span_end(scope, key, &span))
        slow_path_write(write_slow_span, &span);
}

/* What an end shares with its begin besides the key, or NULL if `slow` cannot name the span. */
static const void *scope_of(const struct label *label, enum sled_span_kind kind)
{
    return label && kind == SLED_SPAN_TASK ? label->domain : NULL;
}

void annotate_span_begin(struct label *label, enum sled_span_kind kind, uint64_t key)
{
    begin_span(EXTENDED(label, SLED_EXTENDED_SPAN_BEGIN, kind, key), scope_of(label, kind), key);
}

void annotate_span_end(struct label *label, enum sled_span_kind kind, uint64_t key)
{
    end_span(EXTENDED(label, SLED_EXTENDED_SPAN_END, kind, key), scope_of(label, kind), key);
}

void annotate_named_span_begin(struct label *label, uint64_t key)
{
    begin_span(EXTENDED(label, SLED_EXTENDED_SPAN_BEGIN, SLED_SPAN_TASK, key, true), label, key);
}

void annotate_named_span_end(struct label *label, uint64_t key)
{
    end_span(EXTENDED(label, SLED_EXTENDED_SPAN_END, SLED_SPAN_TASK, key, true), label, key);
}

void annotate_span(struct label *label, enum sled_span_kind kind, uint64_t key, uint64_t begin,
                   uint64_t end)
{
    append_extended(EXTENDED(label, SLED_EXTENDED_SPAN, kind, key, begin, end));
}

static size_t metadata_unit(const struct metadata *metadata)
{
    return metadata->type == SLED_VALUE_TEXT ? 1 : sizeof(uint64_t);
}

/* `payload` is zeros, with space for `count` values after the head. */
static struct note pack_metadata(const struct metadata *metadata, size_t count, uint64_t *payload)
{
    const size_t size = count * metadata_unit(metadata);
    const size_t words = METADATA_HEAD_WORDS + round_up(size, sizeof *payload) / sizeof *payload;

    payload[1] = metadata->scope;
    payload[2] = metadata->type;
    payload[3] = count;
    payload[4] = metadata->span_key;
    memcpy(payload + METADATA_HEAD_WORDS, metadata->values, size);
    return (struct note){metadata->key, 0, SLED_EXTENDED_METADATA, payload, (uint16_t)words};
}

static bool write_metadata(struct log *log, uint64_t time, const void *argument)
{
    const struct metadata *metadata = argument;
    const size_t most = ANNOTATION_MAX_BYTES / metadata_unit(metadata);
    uint64_t payload[METADATA_HEAD_WORDS + ANNOTATION_MAX_BYTES / sizeof(uint64_t)] = {0};
    const struct note note =
        pack_metadata(metadata, metadata->count < most ? metadata->count : most, payload);

    return write_note(log, time, &note);
}

void annotate_metadata(const struct metadata *metadata)
{
    uint64_t payload[METADATA_HEAD_WORDS + SHORT_METADATA_WORDS] = {0};

    if (metadata->count <= SHORT_METADATA_WORDS * sizeof *payload / metadata_unit(metadata)) {
        const struct note note = pack_metadata(metadata, metadata->count, payload);

        append_extended(&note);
    } else {
        slow_path_write(write_metadata, metadata);
    }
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
    slow_path_write(write_count, &(const struct count){label, type, value, add});
}

static bool write_nothing(struct log *log, uint64_t time, const void *unused)
{
    (void)log, (void)time, (void)unused;
    return true;
}

static void name_job(void *name)
{
    memcpy(thread_log(hot.thread)->given_name, name, sizeof thread_log(hot.thread)->given_name);
}

static bool write_name(struct log *log, uint64_t time, const void *unused)
{
    (void)time, (void)unused;
    return log_name(log, "");
}

void annotate_thread_name(const char *name, size_t length)
{
    char given[sizeof thread_log(hot.thread)->given_name];
    struct text text = text_in(given, sizeof given);

    text_add(&text, name, length);
    job_run(name_job, given);
    slow_path_write(write_name, NULL);
}

static void ignore_job(void)
{
    hot.thread->ignored = true;
    hot.thread->callout_revision = NO_REVISION;
}

void annotate_ignore_thread(void)
{
    job_run_plain(ignore_job);
    slow_path_write(write_nothing, NULL);
}

static bool write_pause(struct log *log, uint64_t time, const void *paused)
{
    static uint32_t noted; /* the trace that was last told */

    /* A profile keeps no events, so this one would pass unseen. */
    if (session_options()->mode == MODE_PROFILE &&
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
        slow_path_write(write_pause, &word);
    session_pause(paused);
    slow_path_write(paused ? write_nothing : write_pause, &word);
}

static void warning_job(void *line)
{
    session_warn(line);
}

void annotate_warning(const char *line)
{
    job_run(warning_job, (void *)line);
}
