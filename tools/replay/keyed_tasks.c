/* A task nests if the same stack of the same thread ends it, within the piece that began it, and an
   end that names only the domain would close it. Its begin has to be played before that is known,
   so the events are read ahead. */
#include "replay/keyed_tasks.h"

#include "common/abi/coroutine.h"
#include "read/sled/events.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    KEYED_WORDS = 3,
    METADATA_KEY_WORD = 4,
};

struct piece {
    uint64_t serial; /* from 1 */
    uint64_t depth;  /* of calls, its own included */
};

struct begun_task {
    uint64_t key;   /* 0 if it has none */
    size_t pieces;  /* how many were open at its begin */
    uint64_t piece; /* the serial of the innermost, or 0 */
};

/* What is open at a point of one thread's events. */
struct scan {
    struct keyed_tasks *tasks;
    uint32_t stack;
    uint64_t depth, serial;
    ARRAY(struct piece) pieces;
    ARRAY(struct nest { ARRAY(struct begun_task) tasks; }) nests;
    struct keymap by_place; /* from a stack and a domain to an index in `nests`, plus 1 */
};

static struct nest *nest_of(struct scan *scan, uint64_t label_id)
{
    const struct trace_label *label = label_id <= SLED_EVENT_VALUE_MASK
                                          ? trace_label(scan->tasks->trace, (uint32_t)label_id)
                                          : NULL;
    const uint64_t place = keymap_pair(scan->stack, label ? label->domain : UINT32_MAX);

    if (!keymap_get(&scan->by_place, place)) {
        *ARRAY_PUSH(&scan->nests) = (struct nest){0};
        keymap_put(&scan->by_place, place, (uint32_t)scan->nests.count);
    }
    return &scan->nests.items[keymap_get(&scan->by_place, place) - 1];
}

static uint64_t innermost_piece(const struct scan *scan)
{
    return scan->pieces.count ? scan->pieces.items[scan->pieces.count - 1].serial : 0;
}

static void make_span(const struct scan *scan, uint64_t key)
{
    keymap_put(&scan->tasks->spans, key, 1);
}

/* Also makes it one if it has outlived its piece. */
static bool is_span(const struct scan *scan, const struct begun_task *task)
{
    if (task->key && task->piece &&
        (task->pieces > scan->pieces.count ||
         scan->pieces.items[task->pieces - 1].serial != task->piece))
        make_span(scan, task->key);
    return task->key && keymap_get(&scan->tasks->spans, task->key);
}

static void begin(struct scan *scan, uint64_t label, uint64_t key)
{
    *ARRAY_PUSH(&nest_of(scan, label)->tasks) =
        (struct begun_task){key, scan->pieces.count, innermost_piece(scan)};
}

static void end_keyed(struct scan *scan, uint64_t label, uint64_t key)
{
    struct nest *nest = nest_of(scan, label);

    while (nest->tasks.count && is_span(scan, &nest->tasks.items[nest->tasks.count - 1]))
        nest->tasks.count--;

    const struct begun_task *top =
        nest->tasks.count ? &nest->tasks.items[nest->tasks.count - 1] : NULL;

    if (top && top->key == key && top->piece == innermost_piece(scan))
        nest->tasks.count--;
    else
        make_span(scan, key);
}

/* It is not meant for any keyed task that is in the way. */
static void end_unkeyed(struct scan *scan, uint64_t label)
{
    struct nest *nest = nest_of(scan, label);

    while (nest->tasks.count && nest->tasks.items[--nest->tasks.count].key)
        make_span(scan, nest->tasks.items[nest->tasks.count].key);
}

static void close_pieces_past(struct scan *scan, uint64_t depth)
{
    while (scan->pieces.count && scan->pieces.items[scan->pieces.count - 1].depth > depth)
        scan->pieces.count--;
}

static void set_depth(struct scan *scan, uint64_t depth)
{
    scan->depth = depth;
    close_pieces_past(scan, depth);
}

static void scan_extended(struct scan *scan, uint64_t event, const uint64_t *payload)
{
    const enum sled_extended_type type = sled_extended_type_of(event);
    const size_t words = sled_event_payload_words(event);

    if (type == SLED_EXTENDED_OPEN && words >= 2 && payload[1] >= scan->depth)
        scan->depth = payload[1] + 1;
    else if (type == SLED_EXTENDED_COROUTINE && words >= 2 && !(payload[1] & SLED_PIECE_IS_DONE))
        *ARRAY_PUSH(&scan->pieces) = (struct piece){++scan->serial, scan->depth};
    else if (type == SLED_EXTENDED_KEYED_TASK && words >= KEYED_WORDS)
        (payload[2] ? end_keyed : begin)(scan, payload[0], payload[1]);
}

static void scan_event(struct scan *scan, uint64_t event, const uint64_t *payload)
{
    const unsigned kind = sled_event_kind(event);
    const uint32_t value = sled_event_value(event);

    if (kind == SLED_EVENT_ENTRY) {
        scan->depth++;
    } else if (sled_kind_ends_call(kind)) {
        set_depth(scan, scan->depth - MIN(scan->depth, 1));
    } else if (kind == SLED_EVENT_UNWIND || kind == SLED_EVENT_CLOSE) {
        set_depth(scan, scan->depth - MIN(scan->depth, value));
    } else if (kind == SLED_EVENT_JUMP) {
        close_pieces_past(scan, scan->depth - MIN(scan->depth, 1));
    } else if (kind == SLED_EVENT_SWITCH) {
        scan->stack = value;
        set_depth(scan, 0);
    } else if (kind == SLED_EVENT_TASK_BEGIN) {
        begin(scan, value, 0);
    } else if (kind == SLED_EVENT_TASK_END) {
        end_unkeyed(scan, value);
    } else if (kind == SLED_EVENT_EXTENDED) {
        scan_extended(scan, event, payload);
    }
}

static void scan_chunk(struct scan *scan, const struct loaded_chunk *chunk)
{
    scan->stack = chunk->head.stack;
    set_depth(scan, chunk->head.depth);
    for (size_t at = 0;
         at < chunk->count && sled_event_kind(chunk->events[at]) != SLED_EVENT_NONE;) {
        const uint64_t event = chunk->events[at++];

        if (sled_event_payload_words(event) > chunk->count - at)
            return;
        scan_event(scan, event, chunk->events + at);
        at += sled_event_payload_words(event);
    }
}

/* What is wrong with a chunk is for the replay to say. */
static void scan_thread(struct keyed_tasks *tasks, const struct trace_thread *thread,
                        struct chunk_buffer *buffer)
{
    struct scan scan = {.tasks = tasks};
    uint64_t sequence = 0;

    for (size_t i = 0; i < thread->chunk_count; i++) {
        struct loaded_chunk chunk;

        if (thread->chunks[i].sequence > sequence &&
            chunk_load(tasks->trace, &thread->chunks[i], buffer, &chunk)) {
            sequence = thread->chunks[i].sequence;
            scan_chunk(&scan, &chunk);
        }
    }
    for (size_t at = 0; at < scan.nests.count; at++) {
        struct nest *nest = &scan.nests.items[at];

        for (size_t i = 0; i < nest->tasks.count; i++)
            is_span(&scan, &nest->tasks.items[i]);
        free(nest->tasks.items);
    }
    free(scan.nests.items);
    free(scan.pieces.items);
    keymap_free(&scan.by_place);
}

static bool nests(struct keyed_tasks *tasks, uint64_t key)
{
    if (!tasks->are_sorted) {
        struct chunk_buffer buffer = {0};

        for (size_t i = 0; i < tasks->trace->threads.count; i++)
            scan_thread(tasks, &tasks->trace->threads.items[i], &buffer);
        chunk_buffer_free(&buffer);
        tasks->are_sorted = true;
    }
    return !keymap_get(&tasks->spans, key);
}

static uint64_t *copy_payload(struct keyed_tasks *tasks, uint64_t event, const uint64_t **payload)
{
    const size_t words = sled_event_payload_words(event);

    ARRAY_RESERVE(&tasks->payload, words);
    *payload = memcpy(tasks->payload.items, *payload, words * sizeof **payload);
    return tasks->payload.items;
}

bool keyed_tasks_translate(struct keyed_tasks *tasks, uint64_t *event, const uint64_t **payload)
{
    const uint64_t *const given = *payload;
    const size_t words = sled_event_payload_words(*event);

    if (event_is_extended(*event, SLED_EXTENDED_METADATA) && words > METADATA_KEY_WORD &&
        given[1] == SLED_TRACE_SCOPE_KEYED_TASK && given[METADATA_KEY_WORD])
        copy_payload(tasks, *event, payload)[1] =
            nests(tasks, given[METADATA_KEY_WORD]) ? SLED_TRACE_SCOPE_TASK : SLED_TRACE_SCOPE_SPAN;
    if (!event_is_extended(*event, SLED_EXTENDED_KEYED_TASK))
        return true;
    if (words < KEYED_WORDS || given[0] > SLED_EVENT_VALUE_MASK)
        return false;
    if (nests(tasks, given[1])) {
        *event = sled_event(given[2] ? SLED_EVENT_TASK_END : SLED_EVENT_TASK_BEGIN,
                            (uint32_t)given[0], *event);
        return true;
    }

    uint64_t *const span = copy_payload(tasks, *event, payload);

    span[1] = SLED_SPAN_TASK;
    span[2] = given[1];
    *event = sled_extended_event(given[2] ? SLED_EXTENDED_SPAN_END : SLED_EXTENDED_SPAN_BEGIN,
                                 KEYED_WORDS, *event);
    return true;
}

void keyed_tasks_free(struct keyed_tasks *tasks)
{
    keymap_free(&tasks->spans);
    free(tasks->payload.items);
}
