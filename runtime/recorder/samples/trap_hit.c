/* Most hits are only counted, and need no job. */
#include "recorder/samples/trap_hit.h"

#include "recorder/append.h"
#include "recorder/samples/tripwire.h"
#include "recorder/slow_path.h"
#include "session/fastpath.h"

static bool write_sample(struct log *log, uint64_t time, const void *hit)
{
    return tripwire_check(log, hit, time);
}

static bool write_lifting(struct log *log, uint64_t time, const void *unused)
{
    (void)unused;
    log_begin_stall(log, time);
    tripwire_lift();
    return true;
}

void trap_on_sled(struct hit *hit)
{
    /* Landings are always patched, and keep the stubs that they had as a trap's. */
    if (hit_kind(hit) == SLED_EVENT_NONE) {
        recorder_on_sled(hit);
        return;
    }
    if (!hot.thread || hot.busy)
        return;
    if (tripwire_count_hit())
        slow_path_write(write_lifting, NULL);
    if (tripwire_is_due())
        slow_path_write(write_sample, hit);
}
