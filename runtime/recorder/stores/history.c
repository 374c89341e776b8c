/* Decides which slot gives way. A freed slot is not wiped: its events are still true, and readers
   leave out those of a thread that the table no longer names. */
#include "recorder/stores/history.h"

#include "os/memory.h"
#include "recorder/file/writer.h"
#include "recorder/stores/hold.h"
#include "recorder/stores/thread_table.h"

#include <string.h>

enum {
    /* So many ended threads are kept for each that has run beside another; but beyond the most
       that have run at once, no more than the second figure. */
    ENDED_FOR_EACH = 64,
    MOST_MORE_ENDED = 256,
    HELD_QUARTERS = 3,
};

static struct {
    struct history *all;
    struct link ended;
    struct link unused;
    size_t ended_count;
    size_t living;
    size_t most_living;
    uint64_t kept;
    uint64_t ring_size;
} histories;

void histories_reset(const struct options *options)
{
    for (struct history *next; histories.all; histories.all = next) {
        next = histories.all->next;
        memory_free(histories.all, sizeof *histories.all);
    }
    memset(&histories, 0, sizeof histories);
    queue_init(&histories.ended);
    queue_init(&histories.unused);
    histories.ring_size = options ? options->buffer : 0;
}

struct history *histories_first(void)
{
    return __atomic_load_n(&histories.all, __ATOMIC_ACQUIRE);
}

static void leave_ended(struct history *history)
{
    histories.ended_count -= queue_leave(&history->link);
}

static void forget_if_empty(struct history *history)
{
    if (history->buffer || history->newest)
        return;
    history->thread = 0;
    thread_table_clear(history->name);
    queue_add(&histories.unused, &history->link);
}

static void free_slot(struct part *slot)
{
    struct history *history = slot->history;

    holds_note_loss(slot);
    if (slot->older)
        slot->older->newer = slot->newer;
    if (slot->newer)
        slot->newer->older = slot->older;
    else
        history->newest = slot->older;
    /* What is left of it would seem to end with calls open. */
    if (!slot->newer && !history->buffer)
        thread_table_clear(history->name);
    part_move(slot, PART_FREE);
    forget_if_empty(history);
}

static void place(struct part *slot)
{
    const enum part_state state = holds_judge(slot);

    if (state == PART_FREE)
        free_slot(slot);
    else if (state != slot->state)
        part_move(slot, state);
}

static void drop_oldest(struct history *history)
{
    struct part *slot = history->oldest_kept;

    history->oldest_kept = slot->newer;
    history->kept -= slot->pool->size;
    histories.kept -= slot->pool->size;
    if (!history->oldest_kept)
        leave_ended(history);
    holds_note_drop(slot);
    place(slot);
}

static void review(struct part_pool *pool, enum part_state state)
{
    const struct link *queue = &pool->queues[state];

    for (struct link *link = queue->next, *next; link != queue; link = next) {
        next = link->next;
        place((struct part *)link);
    }
}

void histories_review_holds(void)
{
    for (enum part_state state = PART_SPARE; state <= PART_HELD; state++) {
        review(parts_small(), state);
        review(parts_large(), state);
    }
}

/* One step towards a free part in a full pool. False if there is none to take. */
static bool give_way(struct part_pool *pool)
{
    struct part *spare = queue_first(&pool->queues[PART_SPARE]);
    struct part *held = queue_first(&pool->queues[PART_HELD]);
    const struct part *kept = queue_first(&pool->queues[PART_KEPT]);

    if (spare && holds_judge(spare) == PART_HELD)
        part_move(spare, PART_HELD);
    else if (spare)
        free_slot(spare);
    else if (kept && pool->counts[PART_HELD] <= pool->count / 4 * HELD_QUARTERS)
        drop_oldest(kept->history);
    else if (held)
        free_slot(held);
    return spare || kept || held;
}

struct part *histories_take_part(struct part_pool *pool, bool must)
{
    while (!pool->counts[PART_FREE]) {
        struct history *ended = queue_first(&histories.ended);

        /* Threads that follow one another take no more space than one. */
        if (ended && histories.kept >= histories.most_living * histories.ring_size)
            drop_oldest(ended);
        else if (!parts_grow(pool) && !give_way(pool) && !(must && parts_force_growth(pool)))
            return NULL;
    }

    struct part *part = queue_last(&pool->queues[PART_FREE]);

    part_move(part, PART_IN_USE);
    return part;
}

static void limit_ended(void)
{
    const size_t others = histories.most_living > 1 ? histories.most_living - 1 : 1;

    while (histories.ended_count >= others * ENDED_FOR_EACH ||
           histories.ended_count >= histories.most_living + MOST_MORE_ENDED)
        drop_oldest(queue_first(&histories.ended));
}

static struct history *take_unused(void)
{
    struct history *history = queue_last(&histories.unused);

    if (history) {
        queue_leave(&history->link);
        return history;
    }

    struct sled_trace_thread *name = thread_table_add();

    history = name ? memory_allocate(sizeof *history) : NULL;
    if (!history) {
        writer_out_of_memory();
        return NULL;
    }
    history->name = name;
    history->next = histories.all;
    __atomic_store_n(&histories.all, history, __ATOMIC_RELEASE);
    return history;
}

static struct history *begin_history(const struct log *log)
{
    limit_ended();

    struct history *history = take_unused();

    if (!history)
        return NULL;
    history->thread = log->thread.thread;
    history->recorded = 0;
    /* The thread's first events were timed before it asked for a buffer. */
    history->time = log->taken_over_at;
    memset(history->milestones, 0, sizeof history->milestones);
    return history;
}

struct history *history_resume(const struct log *log)
{
    histories.living++;
    if (histories.living > histories.most_living)
        histories.most_living = histories.living;

    /* This first, since it may cost the log its old history. */
    struct part *buffer = histories_take_part(parts_small(), true);
    struct history *history = !buffer ? NULL : history_of(log) ?: begin_history(log);

    if (!history)
        return NULL;
    leave_ended(history);
    if (history->oldest_kept)
        part_move(history->newest, PART_IN_USE);
    history->buffer = buffer;
    thread_table_set(history->name, &log->thread);
    return history;
}

void history_end(struct history *history)
{
    histories.living--;
    part_move(history->buffer, PART_FREE);
    history->buffer = NULL;
    if (history->oldest_kept) {
        part_move(history->newest, PART_KEPT);
        queue_add(&histories.ended, &history->link);
        histories.ended_count++;
    }
    forget_if_empty(history);
}

struct part *history_add_slot(struct history *history, struct part_pool *pool, uint64_t sequence)
{
    if (history->oldest_kept)
        part_move(history->newest, PART_KEPT);
    while (history->oldest_kept &&
           history->kept - history->oldest_kept->pool->size + pool->size >= histories.ring_size)
        drop_oldest(history);

    struct part *slot = histories_take_part(pool, true);

    if (!slot)
        return NULL;
    slot->history = history;
    slot->older = history->newest;
    slot->newer = NULL;
    slot->sequence = sequence;
    slot->start = slot->end = history->time;
    if (slot->older)
        slot->older->newer = slot;
    history->newest = slot;
    history->oldest_kept = history->oldest_kept ?: slot;
    history->milestones[__builtin_ctzll(sequence | 1U << 31)] =
        (struct milestone){history->recorded, history->time};
    history->kept += pool->size;
    history->recorded += pool->size;
    histories.kept += pool->size;
    return slot;
}

static bool reaches_back(const struct history *history, uint64_t sequence, uint64_t begin)
{
    uint64_t start = history->time;

    for (const struct part *slot = history->newest;
         slot && slot->sequence + 1 >= sequence && start > begin; slot = slot->older) {
        sequence = slot->sequence;
        start = slot->start;
    }
    return start <= begin || sequence == 1;
}

uint64_t history_shortfall(const struct log *log, uint64_t begin)
{
    const struct history *history = history_of(log);
    uint64_t before = 0;

    if (!history || reaches_back(history, log->sequence, begin))
        return 0;
    for (const struct milestone *at = history->milestones;
         at < history->milestones + SLED_COUNT(history->milestones); at++)
        if (at->time <= begin && at->recorded > before)
            before = at->recorded;
    return history->recorded - before + log->size;
}
