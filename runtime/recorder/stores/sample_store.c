/* Two halves take turns: when one is full, the other is emptied and filled next. */
#include "recorder/stores/sample_store.h"

#include "common/abi/trace.h"
#include "os/lock.h"
#include "os/memory.h"
#include "recorder/file/writer.h"

#include <string.h>

enum {
    HALF_SIZE = SAMPLE_STORE_SIZE / 2,
};

/* Under LOCK_STORE. */
static struct {
    char *bytes;
    uint64_t turn; /* from 1; its low bit tells which half is being filled */
    size_t used[2];
} store;

static char *half(uint64_t turn)
{
    return store.bytes + turn % 2 * HALF_SIZE;
}

void sample_store_reset(void)
{
    store.turn = 1;
    store.used[0] = store.used[1] = 0;
}

uint64_t sample_store_add(const struct sled_sample *sample)
{
    const size_t size = sizeof *sample + sample->count * sizeof(uint64_t);
    uint64_t place = 0;

    lock(LOCK_STORE);
    if (!store.bytes)
        store.bytes = memory_map(SAMPLE_STORE_SIZE);
    if (store.used[store.turn % 2] + size > HALF_SIZE)
        store.used[++store.turn % 2] = 0;
    if (store.bytes) {
        size_t *used = &store.used[store.turn % 2];

        place = store.turn * HALF_SIZE + *used;
        memcpy(half(store.turn) + *used, sample, size);
        *used += size;
    }
    unlock(LOCK_STORE);
    return place;
}

bool sample_store_extend(uint64_t place, uint64_t to)
{
    lock(LOCK_STORE);

    const bool is_recent = place / HALF_SIZE == store.turn;

    if (is_recent)
        ((struct sled_sample *)(half(store.turn) + place % HALF_SIZE))->to = to;
    unlock(LOCK_STORE);
    return is_recent;
}

size_t sample_store_copy(void *body)
{
    size_t size = 0;

    lock(LOCK_STORE);
    for (uint64_t turn = store.turn - 1; store.bytes && turn <= store.turn; turn++) {
        memcpy((char *)body + size, half(turn), store.used[turn % 2]);
        size += store.used[turn % 2];
    }
    unlock(LOCK_STORE);
    return size;
}

void sample_store_save(void)
{
    lock(LOCK_STORE);
    for (uint64_t turn = store.turn - 1; store.bytes && turn <= store.turn; turn++)
        if (store.used[turn % 2])
            writer_append(SLED_CHUNK_SAMPLES, half(turn), store.used[turn % 2]);
    unlock(LOCK_STORE);
}
