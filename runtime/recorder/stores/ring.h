/* mode=flight's store, and how it keeps a slow call's events for its snapshot. A busy thread can go
   round its ring before the saver is even scheduled, so until then it sets aside each part of the
   call that it overwrites. */
#ifndef SLED_RECORDER_STORES_RING_H
#define SLED_RECORDER_STORES_RING_H

#include "recorder/log/log.h"
#include "recorder/log/store.h"

extern const struct store ring_store;

struct ring_hold {
    struct ring_hold *next;
    struct ring *ring;
    uint64_t offset; /* the ring's */
    uint32_t thread;
    uint64_t first; /* these sequences hold the call, and perhaps more before it */
    uint64_t last;
    size_t part_size;
    size_t slots;
    size_t count; /* how many parts have been set aside */
    size_t size;
    uint64_t parts[];
};

/* For a call of the log's that began at `begin`, and has just ended. NULL if there is no memory. */
struct ring_hold *ring_hold(const struct log *log, uint64_t begin);
void ring_let_go(struct ring_hold *hold);

static inline struct buffer *ring_held_part(struct ring_hold *hold, size_t index)
{
    return (struct buffer *)(hold->parts + index * hold->part_size / sizeof *hold->parts);
}

/* The time of a chunk's first event. */
static inline uint64_t ring_part_start(const struct sled_events_head *head, uint64_t event)
{
    return sled_event_kind(event) == SLED_EVENT_EPOCH
               ? event << 32
               : (uint64_t)head->epoch << 32 | (uint32_t)event;
}

#endif
