/* The kernel's record of each time that a thread leaves a processor or comes back. */
#ifndef SLED_RECORDER_OFF_CPU_SWITCH_RING_H
#define SLED_RECORDER_OFF_CPU_SWITCH_RING_H

#include "os/perf_ring.h"
#include "recorder/off_cpu/ticks.h"

struct switch_ring {
    struct perf_event_mmap_page *page; /* NULL if there is none */
    uint64_t tail;                     /* the page's own lags behind, after switch_ring_pass */
    uint32_t generation;               /* of the process that has the mapping */
    bool is_retired;                   /* plain memory stands in its place */
};

/* Under LOCK_CONTROL, around a trace. The machine's first ring takes milliseconds to open, so one
   is kept open meanwhile, and no other thread waits for that. */
void switch_rings_begin(void);
void switch_rings_end(void);

/* For the calling thread. False if the kernel refuses, or if enough threads have one. */
bool switch_ring_open(struct switch_ring *ring);

/* Ends the records but keeps the address readable, for a fast path that is about to look there.
   Any thread may do it. */
void switch_ring_retire(struct switch_ring *ring);

/* The same in a forked child, to which the kernel gives no ring. */
void switch_ring_retire_parents(struct switch_ring *ring);

void switch_ring_close(struct switch_ring *ring);

static inline bool switch_ring_has_news(const struct switch_ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) != ring->tail;
}

/* Time off the processor. */
struct absence {
    uint64_t waiting_ns, preempted_ns;
};

/* Of `length` bytes of the calling thread's records. Changes nothing, so it is safe in any sled. */
struct absence switch_records_sum(const struct perf_event_mmap_page *page, uint32_t from,
                                  uint32_t length);

/* The calibrated rate is good enough for a fraction of a millisecond. */
static inline struct off_ticks ticks_of_brief(struct absence absence)
{
    return (struct off_ticks){.waiting = clock_ns_to_ticks(absence.waiting_ns),
                              .preempted = clock_ns_to_ticks(absence.preempted_ns)};
}

/* Passes over the records before `position`, which are in the trace already; returns their sum. */
struct off_ticks switch_ring_pass(struct switch_ring *ring, uint32_t position);

/* Adds the new records to `off`, and moves `*point` on to now. False if some were lost; it then
   adds nothing. */
bool switch_ring_read(struct switch_ring *ring, struct sled_clock_point *point,
                      struct off_ticks *off);

#endif
