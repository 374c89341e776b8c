/* The event must be appended and the lookout moved on as one step, or a signal handler that came
   between would lose the time or record it twice. So the lookout moves while the event's slots are
   claimed, and names them. A handler then takes the slow path, which sees by those slots whether
   the move counts. The ring's tail and the ledger are left for that path to bring up to date. */
#include "recorder/brief_absence.h"

#include "recorder/append_words.h"
#include "recorder/off_cpu/switch_ring.h"

enum {
    PAYLOAD_WORDS = 2,
    /* Of the ring, what may stay unreleased. The rest is for a call that switches many times. */
    RING_SHARE = 4,
};

bool brief_absence_append(uint64_t *next_cursor, uint64_t *time)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
    struct lookout *const lookout = (struct lookout *)hot.thread;
    const uint32_t *const head = lookout ? __atomic_load_n(&lookout->head, __ATOMIC_ACQUIRE) : NULL;

    /* The key comes before the ring, of which a forked child has none. */
    if (!head || !hot_is_watched(*time) || !hot_top(cursor))
        return false;

    const struct perf_event_mmap_page *page = (const void *)round_down((uintptr_t)head, page_size);
    const union ring_progress from = {
        .word = __atomic_load_n(&lookout->progress.word, __ATOMIC_ACQUIRE)};
    const uint32_t end = __atomic_load_n(head, __ATOMIC_ACQUIRE), length = end - from.seen;

    if (!length || length > page_size / RING_SHARE ||
        end - (uint32_t)page->data_tail > page_size / RING_SHARE)
        return false;

    const struct off_ticks off = ticks_of_brief(switch_records_sum(page, from.seen, length));
    const uint64_t ticks = off.waiting + off.preempted, allowance = lookout->allowance;
    const union ring_progress to = {{end, (uint16_t)length, (uint16_t)cursor}};
    /* After the last of the records, with no switch in between. */
    const uint64_t now = clock_ticks();

    if (!ticks || ticks >= allowance || now >= lookout->allowed_until || now >> 32 != *time >> 32 ||
        __atomic_load_n(head, __ATOMIC_ACQUIRE) != end || !claim_words(cursor, PAYLOAD_WORDS) ||
        !machine_replace(&lookout->progress.word, from.word, to.word) ||
        !fill_words(cursor, SLED_EXTENDED_OFF_CPU, (const uint64_t[]){off.waiting, off.preempted},
                    PAYLOAD_WORDS, now))
        return false;
    /* If a handler has set it meanwhile, the totals are only read a little sooner or later. */
    lookout->allowance = (uint32_t)(allowance - ticks);
    *next_cursor = cursor + 1 + PAYLOAD_WORDS;
    *time = now;
    return true;
}
