/* The space of a flight recording: parts of the trace file, of two sizes, each of which serves in
   turn as a thread's buffer or as a slot for a full one. Call under LOCK_STORE. */
#ifndef SLED_RECORDER_STORES_PARTS_H
#define SLED_RECORDER_STORES_PARTS_H

#include "recorder/log/log.h"
#include "recorder/stores/queue.h"
#include "session/options.h"

enum part_state {
    PART_IN_USE, /* as a buffer, or as a living thread's latest slot; it is in no queue */
    PART_FREE,
    PART_KEPT,  /* among a thread's latest slots */
    PART_SPARE, /* older than those, and there only for a snapshot's sake */
    PART_HELD,  /* likewise, and the snapshot needs it */
    PART_STATES,
};

struct part {
    struct link link;
    struct part_pool *pool;
    struct buffer *chunk;
    uint64_t offset; /* in the file */
    enum part_state state;
    bool is_begun; /* it has a chunk's head */

    /* As a slot. */
    struct history *history;
    struct part *older;
    struct part *newer;
    uint64_t sequence;
    uint64_t start; /* its events lie between these times */
    uint64_t end;
    uint64_t drop; /* how many slots had ceased to be kept before it did */
};

struct part_pool {
    size_t size; /* of each part */
    size_t count;
    size_t limit;
    size_t counts[PART_STATES];
    struct link queues[PART_STATES];
};

/* The two are one if a small `buffer`, or a large page, leaves only one size. */
struct part_pool *parts_small(void);
struct part_pool *parts_large(void);

/* As a store's `reset`. Needs no lock. */
void parts_reset(const struct options *options);

void part_move(struct part *part, enum part_state state);

/* Adds free parts, if the pool's limit and max_size leave room. */
bool parts_grow(struct part_pool *pool);

/* Adds some whatever the limit. False if the trace has ended. */
bool parts_force_growth(struct part_pool *pool);

/* The size of the run of parts that begins at this offset in the file, or 0. Needs no lock. */
size_t parts_extent_at(uint64_t offset);

/* Makes it an empty chunk of that kind. Only its user may, who needs no lock. */
void part_clear(struct part *part, enum sled_chunk_kind kind);

#endif
