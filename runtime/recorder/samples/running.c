/* The ring also gets the thread's switches. A sample stands for one period of running and for any
   preemption within that, but never for a sleep. */
#include "recorder/samples/running.h"

#include "os/clock.h"
#include "recorder/samples/capture.h"
#include "recorder/stores/sample_store.h"

#include <string.h>

enum {
    STACK_COPY_SIZE = 16 << 10,
    RING_SIZE = 128 << 10,
};

struct record {
    struct perf_event_header head;
    uint64_t time_ns;
    /* The rest only in a sample. */
    uint64_t abi;
    uint64_t words[TARGET_DWARF_REGISTERS + STACK_COPY_SIZE / sizeof(uint64_t) + 2];
};

/* Or else time in system calls gives no samples. */
static bool may_sample_kernel = true;

bool running_prepare(struct running *keeper)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .exclude_kernel = true};

    *keeper = (struct running){.ring = perf_ring_open(&event, 0, 0)};
    return keeper->ring != NULL;
}

bool running_open(struct running *running, pid_t tid, uint64_t period_ns)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .exclude_kernel = !may_sample_kernel,
        .sample_id_all = true,
        .use_clockid = true,
        .context_switch = true,
        .sample_regs_user = unwinding_perf_registers,
        .sample_stack_user = STACK_COPY_SIZE,
        .clockid = CLOCK_MONOTONIC,
    };
    const uint64_t now = clock_monotonic();

    if (running->ring) {
        /* What has run of the old period is still to be accounted for. */
        running->preempted_ns += running->period_ns;
        running_close(running);
    } else {
        *running = (struct running){.earliest_ns = now, .preempted_at = now};
    }
    running->period_ns = period_ns;
    running->ring = perf_ring_open(&event, tid, RING_SIZE);
    if (running->ring || !may_sample_kernel)
        return running->ring != NULL;
    event.exclude_kernel = true;
    running->ring = perf_ring_open(&event, tid, RING_SIZE);
    may_sample_kernel = !running->ring;
    return running->ring != NULL;
}

void running_close(struct running *running)
{
    if (running->ring)
        perf_ring_close(running->ring);
    running->ring = NULL;
}

static void copy_out(const struct perf_event_mmap_page *ring, uint64_t at, void *bytes, size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    const size_t offset = at % ring->data_size;
    const size_t first = size < ring->data_size - offset ? size : ring->data_size - offset;

    memcpy(bytes, data + offset, first);
    memcpy((char *)bytes + first, data, size - first);
}

static void take_switch(struct running *running, const struct record *record)
{
    if (record->head.misc & PERF_RECORD_MISC_SWITCH_OUT) {
        running->preempted_at =
            record->head.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? record->time_ns : 0;
    } else if (running->preempted_at) {
        running->preempted_ns += record->time_ns - running->preempted_at;
    } else {
        running->earliest_ns = record->time_ns;
        running->preempted_ns = 0;
    }
}

static uint64_t ticks_at(struct sled_clock_point now, uint64_t ns)
{
    return now.ticks - (ns < now.monotonic_ns ? clock_ns_to_ticks(now.monotonic_ns - ns) : 0);
}

/* After the registers come the size of the copy, its bytes, and how many are the stack's. */
static bool unwind_copy(struct sample *sample, const struct record *record, const struct frame *top)
{
    struct register_file registers;
    struct view view;

    if (record->abi != PERF_SAMPLE_REGS_ABI_64)
        return false;

    const uint64_t *stack =
        record->words + unwinding_take_perf_registers(record->words, &registers);

    if (!stack[0] || stack[0] > STACK_COPY_SIZE)
        return false;

    /* The thread has moved on, and may have closed the library that it was in. */
    view_open_by_kernel(&view);
    view_show_copy(&view, registers.values[TARGET_DWARF_SP], stack + 1,
                   stack[1 + stack[0] / sizeof *stack]);
    return capture_other(sample, top, &view, &registers);
}

static void take_sample(struct running *running, const struct record *record,
                        const struct sighted_thread *thread)
{
    const struct sled_clock_point now = {clock_ticks(), clock_monotonic()};
    const uint64_t start = record->time_ns - running->period_ns * 5 / 4 - running->preempted_ns;
    const uint64_t ticks = ticks_at(now, record->time_ns);
    struct sample sample;

    sample.head = (struct sled_sample){
        SLED_SAMPLE_RUNNING, .thread = thread->number, .ticks = ticks,
        ticks_at(now, start > running->earliest_ns ? start : running->earliest_ns), ticks};
    running->earliest_ns = record->time_ns;
    running->preempted_ns = running->preempted_at = 0;
    if (unwind_copy(&sample, record, &thread->top) && !capture_ends_in_runtime(&sample))
        sample_store_add(&sample.head);
}

unsigned running_drain(struct running *running, const struct sighted_thread *thread)
{
    struct perf_event_mmap_page *ring = running->ring;
    const uint64_t head = ring ? __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) : 0;
    struct record record;
    unsigned samples = 0;

    if (!ring)
        return 0;
    for (uint64_t at = ring->data_tail; at < head; at += record.head.size) {
        copy_out(ring, at, &record.head, sizeof record.head);
        if (record.head.size < sizeof record.head || record.head.size > sizeof record)
            break;
        copy_out(ring, at, &record, record.head.size);
        if (record.head.type == PERF_RECORD_SWITCH)
            take_switch(running, &record);
        else if (record.head.type == PERF_RECORD_SAMPLE)
            take_sample(running, &record, thread);
        else
            running->preempted_ns = running->preempted_at = 0;
        samples += record.head.type == PERF_RECORD_SAMPLE;
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    return samples;
}
