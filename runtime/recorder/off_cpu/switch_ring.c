/* A software event that counts nothing, opened only for its records of switches. */
#include "recorder/off_cpu/switch_ring.h"

#include "os/fork_page.h"

#include <sys/mman.h>

enum {
    /* Rings are locked memory, from an allowance that the program may need for io_uring or RDMA.
       So many fit in what the kernel adds to it for perf, with two processors. */
    MOST_RINGS = 128,
    LARGEST_RECORDS = 64, /* a switch's, and the notice of a loss that may come before it */
};

static const struct perf_event_attr switches = {
    .type = PERF_TYPE_SOFTWARE,
    .size = PERF_ATTR_SIZE_VER5,
    .config = PERF_COUNT_SW_DUMMY,
    .sample_type = PERF_SAMPLE_TIME,
    .exclude_kernel = 1,
    .exclude_hv = 1,
    .sample_id_all = 1,
    .use_clockid = 1,
    .context_switch = 1,
    .clockid = CLOCK_MONOTONIC,
};

static struct switch_ring keeper;
static uint32_t open_rings;

static bool is_mapped(const struct switch_ring *ring)
{
    return ring->page && (ring->is_retired || ring->generation == process.generation);
}

static bool open_ring(struct switch_ring *ring)
{
    if (__atomic_add_fetch(&open_rings, 1, __ATOMIC_RELAXED) <= MOST_RINGS)
        *ring = (struct switch_ring){perf_ring_open(&switches, 0, page_size), 0, process.generation,
                                     false};
    if (!ring->page)
        __atomic_sub_fetch(&open_rings, 1, __ATOMIC_RELAXED);
    return ring->page != NULL;
}

void switch_rings_begin(void)
{
    static uint32_t generation;

    switch_ring_close(&keeper);
    if (generation != process.generation)
        open_rings = 0;
    generation = process.generation;
    open_ring(&keeper);
}

void switch_rings_end(void)
{
    switch_ring_close(&keeper);
}

bool switch_ring_open(struct switch_ring *ring)
{
    return keeper.page && open_ring(ring);
}

void switch_ring_retire(struct switch_ring *ring)
{
    if (ring->is_retired || !is_mapped(ring) ||
        sys_mmap(&(uintptr_t){(uintptr_t)ring->page}, 2 * page_size, PROT_READ,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) < 0)
        return;
    ring->is_retired = true;
    __atomic_sub_fetch(&open_rings, 1, __ATOMIC_RELAXED);
}

void switch_ring_retire_parents(struct switch_ring *ring)
{
    uintptr_t address = (uintptr_t)ring->page;

    if (!ring->page || is_mapped(ring) ||
        sys_mmap(&address, 2 * page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) < 0)
        return;
    ring->is_retired = address == (uintptr_t)ring->page;
    if (!ring->is_retired)
        sys_munmap(address, 2 * page_size);
}

void switch_ring_close(struct switch_ring *ring)
{
    if (is_mapped(ring)) {
        sys_munmap((uintptr_t)ring->page, 2 * page_size);
        __atomic_sub_fetch(&open_rings, !ring->is_retired, __ATOMIC_RELAXED);
    }
    *ring = (struct switch_ring){0};
}

static const void *word_at(const struct perf_event_mmap_page *page, uint32_t offset)
{
    return (const char *)page + page_size + (offset & (page_size - 1));
}

/* The thread reads them itself, so the last is of its coming back. */
struct absence switch_records_sum(const struct perf_event_mmap_page *page, uint32_t from,
                                  uint32_t length)
{
    struct absence absence = {0};
    uint64_t left_at = 0, *sum = NULL;
    const struct perf_event_header *record;

    for (uint32_t at = 0; at < length && (record = word_at(page, from + at))->size;
         at += record->size) {
        const uint64_t ns = *(const uint64_t *)word_at(page, from + at + (uint32_t)sizeof *record);

        if (record->type != PERF_RECORD_SWITCH)
            continue;
        if (record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
            left_at = ns;
            sum = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? &absence.preempted_ns
                                                                     : &absence.waiting_ns;
        } else if (sum) {
            *sum += excess_over(ns, left_at);
            sum = NULL;
        }
    }
    return absence;
}

struct off_ticks switch_ring_pass(struct switch_ring *ring, uint32_t position)
{
    const uint32_t length = position - (uint32_t)ring->tail;

    if (length > __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - ring->tail ||
        length > page_size)
        return (struct off_ticks){0};

    const struct absence absence = switch_records_sum(ring->page, (uint32_t)ring->tail, length);

    ring->tail += length;
    return ticks_of_brief(absence);
}

bool switch_ring_read(struct switch_ring *ring, struct sled_clock_point *point,
                      struct off_ticks *off)
{
    const struct sled_clock_point from = *point;
    uint64_t head;

    do {
        head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
        *point = clock_rough_point();
    } while (head != __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE));

    const bool is_whole = head - ring->page->data_tail <= page_size - LARGEST_RECORDS;

    if (is_whole) {
        const struct absence absence =
            switch_records_sum(ring->page, (uint32_t)ring->tail, (uint32_t)(head - ring->tail));

        off->waiting += ticks_between(from, *point, absence.waiting_ns);
        off->preempted += ticks_between(from, *point, absence.preempted_ns);
    }
    ring->tail = head;
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
    return is_whole;
}
