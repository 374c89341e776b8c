/* Keeps the open spans that `slow` names in a table of fixed size. It takes no lock, since blocking
   signals would cost far more than the span's own events. A slot belongs to whoever has swapped its
   tag for TAG_TAKEN. */
#include "recorder/snapshot/slow_span.h"

#include "os/clock.h"
#include "os/lock.h"
#include "os/memory.h"
#include "recorder/file/writer.h"
#include "recorder/snapshot/saver.h"
#include "recorder/snapshot/slow_call.h"
#include "session/job.h"
#include "session/state.h"

#include <string.h>

enum {
    BUCKET_BITS = 12,
    BUCKET_SLOTS = 32,
    TAG_FREE = 0,
    TAG_TAKEN = 1,
    TAG_USED = 2, /* this bit is in every other tag */
    TRIES = 4,
};

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

struct table {
    uint32_t tags[1 << BUCKET_BITS][BUCKET_SLOTS];
    struct watched_span spans[1 << BUCKET_BITS][BUCKET_SLOTS];
};

struct bucket {
    uint32_t *tags;
    struct watched_span *spans;
    uint32_t tag; /* of the span that is sought */
};

/* Never unmapped, because a thread may be in it as the session ends. */
static struct table *table;
static bool is_in_use, has_overflowed;

void slow_span_reset(void)
{
    if (LOAD(is_in_use) && table)
        memset(table->tags, 0, sizeof table->tags);
    STORE(is_in_use, false);
    STORE(has_overflowed, false);
}

static void match_job(void *argument)
{
    struct label *label = argument;
    const struct sled_glob_subject subject = {label->name->text, NULL, NULL};

    lock(LOCK_CONTROL);

    const size_t item = session.backend ? glob_list_match(&session.selection.slow, &subject) : 0;

    if (item && !table)
        __atomic_store_n(&table, memory_map(sizeof *table), __ATOMIC_RELEASE);
    if (item)
        STORE(is_in_use, true);
    __atomic_store_n(&label->slow, (uint64_t)writer_serial() << 32 | item, __ATOMIC_RELEASE);
    unlock(LOCK_CONTROL);
}

/* Which item of `slow` names it, from 1; or 0. */
static unsigned item_of(const struct label *label)
{
    const uint64_t slow = __atomic_load_n(&label->slow, __ATOMIC_ACQUIRE);

    return slow >> 32 == writer_serial() ? (uint32_t)slow : 0;
}

bool slow_span_is_watched(struct label *label)
{
    if (!session_options()->slow)
        return false;
    if (LOAD(label->slow) >> 32 != writer_serial())
        job_run(match_job, label);
    return item_of(label) != 0;
}

static struct bucket bucket_of(const void *scope, uint64_t key)
{
    uint64_t hash = (key ^ (uintptr_t)scope * 0xc2b2ae3d27d4eb4fU) * 0x9e3779b97f4a7c15U;

    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;

    const size_t index = hash >> (64 - BUCKET_BITS);

    return (struct bucket){table->tags[index], table->spans[index],
                           (uint32_t)(hash >> 16) | TAG_USED};
}

static bool take(const struct bucket *bucket, int slot, uint32_t tag)
{
    return tag != TAG_TAKEN && LOAD(bucket->tags[slot]) == tag &&
           __atomic_compare_exchange_n(&bucket->tags[slot], &tag, TAG_TAKEN, false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* These two return -1 for none. */
static int take_free(const struct bucket *bucket)
{
    for (int slot = 0; slot < BUCKET_SLOTS; slot++)
        if (take(bucket, slot, TAG_FREE))
            return slot;
    return -1;
}

/* Spans that are never ended must not keep new ones out for good. */
static int take_oldest(const struct bucket *bucket)
{
    int oldest = 0;

    for (int slot = 1; slot < BUCKET_SLOTS; slot++)
        if (LOAD(bucket->spans[slot].begin) < LOAD(bucket->spans[oldest].begin))
            oldest = slot;
    return take(bucket, oldest, LOAD(bucket->tags[oldest])) ? oldest : -1;
}

static bool note_overflow(void)
{
    return LOAD(has_overflowed) || __atomic_exchange_n(&has_overflowed, true, __ATOMIC_RELAXED);
}

bool slow_span_begin(const void *scope, uint64_t key, const struct label *label, uint64_t time)
{
    if (!__atomic_load_n(&table, __ATOMIC_ACQUIRE))
        return note_overflow();

    const struct bucket bucket = bucket_of(scope, key);
    const int vacant = take_free(&bucket), slot = vacant >= 0 ? vacant : take_oldest(&bucket);

    if (slot >= 0) {
        STORE(bucket.spans[slot].scope, scope);
        STORE(bucket.spans[slot].key, key);
        STORE(bucket.spans[slot].label, label);
        STORE(bucket.spans[slot].begin, time);
        __atomic_store_n(&bucket.tags[slot], bucket.tag, __ATOMIC_RELEASE);
    }
    return vacant >= 0 || note_overflow();
}

static bool holds(const struct bucket *bucket, int slot, const void *scope, uint64_t key)
{
    return LOAD(bucket->spans[slot].key) == key && LOAD(bucket->spans[slot].scope) == scope;
}

static int find_latest(const struct bucket *bucket, const void *scope, uint64_t key)
{
    int latest = -1;

    for (int slot = 0; slot < BUCKET_SLOTS; slot++)
        if (__atomic_load_n(&bucket->tags[slot], __ATOMIC_ACQUIRE) == bucket->tag &&
            holds(bucket, slot, scope, key) &&
            (latest < 0 || LOAD(bucket->spans[slot].begin) > LOAD(bucket->spans[latest].begin)))
            latest = slot;
    return latest;
}

static bool remove_latest(const void *scope, uint64_t key, struct watched_span *span)
{
    const struct bucket bucket = bucket_of(scope, key);

    for (int slot, tries = 0; tries < TRIES && (slot = find_latest(&bucket, scope, key)) >= 0;
         tries++) {
        if (!take(&bucket, slot, bucket.tag))
            continue;

        /* The slot may have been used again since it was found. */
        const bool is_same = holds(&bucket, slot, scope, key);

        *span = bucket.spans[slot];
        __atomic_store_n(&bucket.tags[slot], is_same ? TAG_FREE : bucket.tag, __ATOMIC_RELEASE);
        if (is_same)
            return true;
    }
    return false;
}

static bool is_over_limit(const struct watched_span *span, uint64_t time)
{
    const unsigned item = item_of(span->label);

    return item && span->begin >= slow_call_trace_start() && time > span->begin &&
           clock_ticks_to_ns(time - span->begin) > session_slow_ns(item);
}

bool slow_span_end(const void *scope, uint64_t key, struct watched_span *span)
{
    return LOAD(is_in_use) && __atomic_load_n(&table, __ATOMIC_ACQUIRE) &&
           remove_latest(scope, key, span) && is_over_limit(span, clock_ticks());
}

void slow_span_save(const struct watched_span *span, const struct log *log, uint64_t time)
{
    const struct cause cause = {
        .trigger = {time, span->begin, SLED_TRIGGER_SLOW, log->thread.thread, span->label->id,
                    SLED_TRIGGER_SPAN},
        .subject = span->label->name->text,
        .span_key = span->key,
    };

    /* Another session may have begun since the span ended. */
    if (!log->muted && is_over_limit(span, time))
        saver_request(&cause, log, false);
}
