/* Fills, saves and renews a thread's buffer. */
#include "record/log.h"

#include "base/process.h"
#include "base/text.h"
#include "record/writer.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    /* Buffers start at one page, so that short threads stay cheap. */
    GROWTH = 8,
    MUTED_SIZE = 32 << 10,
};

/* A window that still shows a file, perhaps the parent's, must not be written again. */
void log_drop_buffer(struct log *log)
{
    if (log->capacity && SYSTEM(mmap, log->window, log->size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) < 0)
        writer_out_of_memory();
    log->offset = 0;
    log->capacity = log->position.index = 0;
}

void log_join(struct log *log)
{
    static uint32_t trace, threads;

    log_drop_buffer(log);
    log->position.depth = log->stack = 0;
    log->sequence = 0;
    log->muted = false;
    log->trace = writer_serial();
    lock(LOCK_THREADS);
    threads = trace == log->trace ? threads + 1 : 1;
    trace = log->trace;
    log->thread.thread = threads;
    unlock(LOCK_THREADS);
    log->thread.tid = (uint32_t)SYSTEM(gettid);
}

void log_catch_up(struct log *log, struct log_position hint)
{
    struct log_position *at = &log->position;

    if (hint.generation == at->generation && hint.index >= at->index && hint.index <= log->capacity)
        *at = hint;
    for (; at->index < log->capacity; at->index++) {
        const unsigned kind = sled_event_kind(log->window->events[at->index]);

        if (kind == SLED_EVENT_NONE)
            break;
        if (kind == SLED_EVENT_ENTRY)
            at->depth++;
        else if (kind == SLED_EVENT_EXIT || kind == SLED_EVENT_TAIL)
            at->depth--;
    }
}

bool log_name(struct log *log, const char *name)
{
    struct sled_trace_thread thread = {log->thread.thread, log->thread.tid, {0}};
    struct text text = text_in(thread.name, sizeof thread.name);

    text_format(&text, "%s", *log->given_name ? log->given_name : name);
    if (log->sequence && memcmp(&thread, &log->thread, sizeof thread) == 0)
        return true;
    log->thread = thread;
    return writer_append(SLED_CHUNK_THREAD, &thread, sizeof thread);
}

static bool name_after_caller(struct log *log)
{
    char name[32] = {0};

    if (SYSTEM(gettid) != log->thread.tid && log->sequence)
        return true;
    SYSTEM(prctl, PR_GET_NAME, name);
    return log_name(log, name);
}

/* Until the copy is whole, the buffer stands in for it. */
static bool save(struct log *log)
{
    struct buffer *buffer = log->window;

    if (!name_after_caller(log))
        return false;
    if (!log->offset)
        return true;
    if (!writer_append(SLED_CHUNK_EVENTS, &buffer->head,
                       sizeof buffer->head + log->position.index * sizeof *buffer->events))
        return false;
    __atomic_store_n(&buffer->head.sequence, 0, __ATOMIC_SEQ_CST);
    return true;
}

static void give_back(struct log *log)
{
    const uint64_t offset = log->offset;

    log_drop_buffer(log);
    if (offset)
        writer_return_buffer(offset, log->size);
}

static bool grow(struct log *log)
{
    const size_t size = log->offset ? (size_t)log->size * GROWTH : page_size;

    give_back(log);
    log->size = (uint32_t)(size < LOG_WINDOW_SIZE ? size : LOG_WINDOW_SIZE);
    log->offset = writer_take_buffer(&log->window->chunk, log->size);
    return log->offset != 0;
}

static void empty(uint64_t *slots, uint64_t first, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        slots[i] = first + i;
}

static void renew(struct log *log)
{
    struct buffer *buffer = log->window;
    const size_t slots = (log->size - sizeof *buffer) / sizeof *buffer->events;

    if (++log->position.generation == 0)
        log->position.generation = 1;
    log->position.index = 0;
    empty(buffer->events, (uint64_t)log->position.generation << 16, slots - 1);
    /* The last slot is never empty, which is how the fast path finds the buffer full. */
    buffer->events[slots - 1] = 0;
    log->capacity = (uint32_t)slots - 1;
    if (log->muted)
        return;
    buffer->head = (struct sled_events_head){log->thread.thread, log->stack, 0, log->position.depth,
                                             log->epoch};
    __atomic_store_n(&buffer->head.sequence, ++log->sequence, __ATOMIC_RELEASE);
}

static void put(struct log *log, uint64_t event)
{
    __atomic_store_n(&log->window->events[log->position.index++], event, __ATOMIC_RELEASE);
}

bool log_reserve(struct log *log, uint32_t words, uint64_t time)
{
    const uint32_t epoch = (uint32_t)(time >> 32);

    if (log->position.index + words + (epoch != log->epoch) > log->capacity) {
        log->epoch = epoch;
        if (!log->muted &&
            (!save(log) || ((!log->offset || log->size < LOG_WINDOW_SIZE) && !grow(log))))
            return false;
        renew(log);
    } else if (epoch != log->epoch) {
        log->epoch = epoch;
        put(log, sled_event(SLED_EVENT_EPOCH, 0, epoch));
    }
    return writer_keep_time(time);
}

bool log_event(struct log *log, unsigned kind, uint32_t value, uint64_t time)
{
    if (!log_reserve(log, 1, time))
        return false;
    put(log, sled_event(kind, value, time));
    return true;
}

bool log_extended(struct log *log, enum sled_extended_type type, const uint64_t *payload,
                  uint16_t words, uint64_t time)
{
    if (!log_reserve(log, 1U + words, time))
        return false;
    /* The payload first: until its head is there, a reader stops short of it. */
    memcpy(&log->window->events[log->position.index + 1], payload, words * sizeof *payload);
    put(log, sled_extended_event(type, words, time));
    log->position.index = (uint16_t)(log->position.index + words);
    return true;
}

bool log_mute(struct log *log)
{
    if (!log_release(log))
        return false;
    log->muted = true;
    log->size = MUTED_SIZE;
    return true;
}

void log_unmute(struct log *log)
{
    log_drop_buffer(log);
    log->muted = false;
}

bool log_release(struct log *log)
{
    if (log->trace != writer_serial()) {
        log_drop_buffer(log);
        return true;
    }
    if (log->offset && !save(log))
        return false;
    give_back(log);
    return true;
}
