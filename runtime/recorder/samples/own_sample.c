/* The time that it takes is a stall. */
#include "recorder/samples/own_sample.h"

#include "recorder/samples/capture.h"
#include "recorder/samples/objects.h"
#include "recorder/stores/sample_store.h"
#include "session/thread.h"

void own_samples_reset(void)
{
    objects_reset();
    capture_reset();
    sample_store_reset();
}

bool own_sample_write(struct log *log, struct sled_sample head, const struct hit *hit)
{
    struct sample sample;

    if (log->muted)
        return true;
    log_begin_stall(log, head.ticks);
    hot.thread->meter.job.is_sample = true;
    sample.head = head;
    sample.head.thread = log->thread.thread;
    return !capture_self(&sample, stack_top(hot.thread->shadow.current), hit) ||
           log_extended(log, SLED_EXTENDED_SAMPLE, (const uint64_t *)&sample,
                        (uint16_t)(SLED_SAMPLE_HEAD_WORDS + sample.head.count), head.ticks);
}
