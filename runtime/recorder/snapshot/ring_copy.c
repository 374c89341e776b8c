/* A part is taken only if it was not rewritten during the copy. Of each thread this keeps the runs
   of parts that reach into the hold's stretch of time. Mostly that is one; but a busy thread may
   have gone round its ring between the ends of two slow calls. */
#include "recorder/snapshot/ring_copy.h"

#include "common/abi/min_time.h"
#include "os/lock.h"
#include "os/memory.h"
#include "recorder/file/writer.h"
#include "recorder/stores/history.h"

#include <errno.h>

enum {
    BUFFER_ATTEMPTS = 1000,
    SPARE_ENTRIES = 1024,
};

/* A slot or a buffer, as it was seen. */
struct entry {
    const struct buffer *chunk;
    uint64_t sequence;
    uint64_t start;
    uint64_t end;
};

struct staged {
    size_t count;
    struct sled_events_head head;
    uint64_t events[LOG_SMALL_WINDOW_SIZE / sizeof(uint64_t)];
};

struct copy {
    struct sheet *sheet;
    const struct hold *hold;
    const struct sled_trace_trigger *trigger;

    /* Of the thread at hand. */
    struct sled_trace_thread thread;
    uint64_t saved_until; /* its slots' events end here */
    uint64_t first_size;  /* of the sheet, before its events */
    struct entry last;    /* that was copied; zeros before the first */
    bool has_gap;
    struct staged buffer;
    struct staged slot;
    size_t capacity;
    size_t count;
    struct entry slots[]; /* the latest first */
};

/* False if the part is being rewritten. A thread writes an event's first word last, so reading in
   order sees only whole ones. */
static bool stage(struct staged *staged, const struct buffer *part, uint32_t thread)
{
    const uint32_t version = __atomic_load_n(&part->chunk.body_check, __ATOMIC_ACQUIRE);

    if (!__atomic_load_n(&part->head.sequence, __ATOMIC_ACQUIRE))
        return false;

    const size_t capacity = (part->chunk.size - sizeof *part) / sizeof *part->events;
    size_t count = 0;

    staged->head = part->head;
    for (size_t payload = 0; count < capacity; count++) {
        const uint64_t word = __atomic_load_n(&part->events[count], __ATOMIC_ACQUIRE);

        if (!payload && sled_event_kind(word) == SLED_EVENT_NONE)
            break;
        payload = payload ? payload - 1 : sled_event_payload_words(word);
        staged->events[count] = word;
    }
    staged->count = count;
    /* Pairs with buffer_withdraw's, for the plain copy of the head. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return staged->head.sequence && staged->head.thread == thread &&
           __atomic_load_n(&part->chunk.body_check, __ATOMIC_ACQUIRE) == version;
}

/* While a buffer is withdrawn, the slots have all of its events; but it is soon back. */
static bool stage_buffer(struct copy *copy, const struct history *history)
{
    for (int attempt = 0; attempt < BUFFER_ATTEMPTS; attempt++) {
        lock(LOCK_STORE);

        const struct part *buffer = history->thread == copy->thread.thread ? history->buffer : NULL;

        unlock(LOCK_STORE);
        if (!buffer)
            return false;
        if (stage(&copy->buffer, buffer->chunk, copy->thread.thread))
            return true;
    }
    return false;
}

/* Those before `sequence`. */
static void list_slots(struct copy *copy, const struct history *history, uint64_t sequence)
{
    copy->count = 0;
    lock(LOCK_STORE);
    copy->saved_until = history->time;
    for (const struct part *slot = history->thread == copy->thread.thread ? history->newest : NULL;
         slot && copy->count < copy->capacity; slot = slot->older) {
        const bool is_kept = slot->state != PART_SPARE && slot->state != PART_HELD;

        if (slot->sequence == sequence)
            copy->saved_until = slot->start;
        if (slot->sequence < sequence && (is_kept || hold_covers(copy->hold, slot)))
            copy->slots[copy->count++] =
                (struct entry){slot->chunk, slot->sequence, slot->start, slot->end};
    }
    unlock(LOCK_STORE);
}

static void start_over(struct copy *copy)
{
    sheet_rewind(copy->sheet, copy->first_size);
    copy->has_gap = false;
}

/* Readers rebuild such a call from its trigger, if the thread's events begin inside it. */
static bool breaks_trigger(const struct copy *copy, const struct entry *next)
{
    return sled_trigger_dates_call(copy->trigger) && copy->trigger->thread == copy->thread.thread &&
           next->start > copy->trigger->begin_ticks && next->start <= copy->trigger->ticks;
}

/* False if the thread's copy is complete without it. */
static bool add(struct copy *copy, const struct entry *entry, const struct staged *staged)
{
    if (copy->last.sequence && entry->sequence != copy->last.sequence + 1) {
        if (copy->last.end >= copy->hold->until)
            return false;
        if (copy->last.end < copy->hold->from || breaks_trigger(copy, entry))
            start_over(copy);
        else
            copy->has_gap = true;
    }
    sheet_add_chunk(copy->sheet, SLED_CHUNK_EVENTS, &staged->head,
                    sizeof staged->head + staged->count * sizeof *staged->events);
    copy->last = *entry;
    return true;
}

/* The oldest first, since its thread may be about to overwrite those. */
static bool add_slots(struct copy *copy)
{
    for (size_t i = copy->count; i-- && sheet_goes_on(copy->sheet);) {
        const struct entry *slot = &copy->slots[i];

        if (slot->sequence != copy->last.sequence &&
            stage(&copy->slot, slot->chunk, copy->thread.thread) &&
            copy->slot.head.sequence == slot->sequence && !add(copy, slot, &copy->slot))
            return false;
    }
    return true;
}

static void add_buffer(struct copy *copy)
{
    struct staged *buffer = &copy->buffer;

    buffer->count =
        sled_drop_short_calls(buffer->events, buffer->count, writer_min_ticks(), buffer->events)
            .count;
    add(copy, &(const struct entry){NULL, buffer->head.sequence, copy->saved_until, UINT64_MAX},
        buffer);
}

static void copy_thread(struct copy *copy, const struct history *history)
{
    lock(LOCK_STORE);
    copy->thread = *history->name;
    copy->thread.thread = history->thread;
    unlock(LOCK_STORE);
    copy->first_size = sheet_size(copy->sheet);
    copy->last = (struct entry){0};
    copy->has_gap = false;
    if (!copy->thread.thread)
        return;

    const bool has_buffer = stage_buffer(copy, history);

    list_slots(copy, history, has_buffer ? copy->buffer.head.sequence : UINT64_MAX);
    if (add_slots(copy) && has_buffer)
        add_buffer(copy);
    /* Readers would take the calls at such a cut to have stayed open. */
    if (copy->last.end < copy->hold->until && copy->last.end < copy->saved_until)
        start_over(copy);
    if (sheet_size(copy->sheet) > copy->first_size)
        sheet_add_chunk(copy->sheet, SLED_CHUNK_THREAD, &copy->thread, sizeof copy->thread);
}

bool ring_copy_all(struct sheet *sheet, const struct hold *hold,
                   const struct sled_trace_trigger *trigger)
{
    const size_t capacity = 2 * writer_size() / parts_small()->size + SPARE_ENTRIES;
    const size_t size = sizeof(struct copy) + capacity * sizeof(struct entry);
    struct copy *copy = memory_map(size);
    bool has_gaps = false;

    if (!copy) {
        text_format(sheet->file.problem, "out of memory");
        sheet->file.error = ENOMEM;
        return false;
    }
    copy->sheet = sheet;
    copy->hold = hold;
    copy->trigger = trigger;
    copy->capacity = capacity;
    for (const struct history *history = histories_first(); history && sheet_goes_on(sheet);
         history = history->next) {
        copy_thread(copy, history);
        has_gaps |= copy->has_gap;
    }
    memory_unmap(copy, size);
    return has_gaps;
}
