/* Timestamps and clock domains. */
#include "itt/collector/times.h"

#include "os/clock.h"
#include "itt/collector/handles.h"
#include "recorder/annotations.h"
#include "session/state.h"
#include "recorder/file/writer.h"

#define TIMESTAMP_NONE UINT64_MAX
/* Each session chooses its clock, so a timestamp says which it is from. Differences stay true. */
#define MONOTONIC_TAG ((uint64_t)1 << 62)

struct itt_clock_info {
    uint64_t frequency;
    uint64_t base;
};

struct itt_clock_domain {
    struct itt_clock_info info;
    itt_clock_query *query;
    void *data;
    int extra1;
    void *extra2;
    struct itt_clock_domain *next;
};

static uint64_t clock_tag(void)
{
    return clock_kind == SLED_CLOCK_COUNTER ? 0 : MONOTONIC_TAG;
}

void times_report_omission(struct omission *omission)
{
    const uint32_t trace = writer_serial();

    if (session_can(BACKEND_WRITES_TRACE) &&
        __atomic_exchange_n(&omission->trace, trace, __ATOMIC_RELAXED) != trace)
        annotate_warning(omission->line);
}

uint64_t collect_get_timestamp(void)
{
    return clock_ticks() | clock_tag();
}

bool times_convert(uint64_t *time)
{
    const uint64_t stamp = *time == TIMESTAMP_NONE ? collect_get_timestamp() : *time;

    *time = stamp & ~MONOTONIC_TAG;
    return (stamp & MONOTONIC_TAG) == clock_tag();
}

void times_discard(clock_handle clock, uint64_t time)
{
    static struct omission omission = {
        .line = "the timestamps in ITT's _ex calls are not kept; each is "
                "shown at the time of the call"};

    if (time != TIMESTAMP_NONE && (clock || time))
        times_report_omission(&omission);
}

clock_handle collect_clock_domain_create(itt_clock_query *query, void *data)
{
    clock_handle clock = handles_allocate(sizeof *clock);

    if (clock && query) {
        clock->query = query;
        clock->data = data;
        query(&clock->info, data);
    }
    return clock;
}
