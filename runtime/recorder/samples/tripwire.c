/* A trap costs some nanoseconds a hit, in every thread. So each thread counts its hits, and has the
   traps lifted once they add up. */
#include "recorder/samples/tripwire.h"

#include "os/clock.h"
#include "os/lock.h"
#include "os/wait.h"
#include "recorder/samples/own_sample.h"
#include "session/state.h"
#include "session/thread.h"
#include "session/traps.h"

enum {
    BURST = 8,
    BURST_NS = 150000,
    PAUSE_NS = 4000, /* between the samples of a burst, and up to as much again */
    /* A thread that takes longer to reach a sled has been in one function all that time. */
    PROMPT_NS = 50000,
    HIT_NS = 10,
    MANY_HITS = 1 << 11,
    /* The watchdog may not get a processor in time. */
    MOST_HITS = 1 << 16,
};

/* The watchdog writes these, but for the last two. */
static struct {
    uint32_t arming; /* a serial; 0 while it is not armed */
    uint32_t armings;
    uint32_t laying; /* a serial */
    uint64_t armed_at, since, reach;
    uint32_t *bell;
    bool is_costly;
    uint64_t cost_ns;
} wire;

static void arm(uint64_t reach)
{
    __atomic_store_n(&wire.reach, reach, __ATOMIC_RELAXED);
    __atomic_store_n(&wire.armed_at, clock_ticks(), __ATOMIC_RELAXED);
    __atomic_store_n(&wire.arming, ++wire.armings | 1U << 31, __ATOMIC_RELEASE);
    /* So that the sleds of traced functions count too. */
    process_revise();
}

void tripwire_lift(void)
{
    lock(LOCK_CONTROL);
    traps_lift();
    unlock(LOCK_CONTROL);
}

static bool is_worth_keeping(void)
{
    return traps_are_whole() && !__atomic_load_n(&wire.is_costly, __ATOMIC_RELAXED);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is rung later */
void tripwire_lay(uint64_t since, uint64_t reach, uint32_t *bell)
{
    __atomic_store_n(&wire.arming, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&wire.since, since, __ATOMIC_RELAXED);
    __atomic_store_n(&wire.is_costly, false, __ATOMIC_RELAXED);
    __atomic_store_n(&wire.bell, bell, __ATOMIC_RELAXED);
    __atomic_add_fetch(&wire.laying, 1, __ATOMIC_RELEASE);
    lock(LOCK_CONTROL);
    if (session_backend())
        traps_lay();
    unlock(LOCK_CONTROL);
    arm(reach);
    wait_while(&(uint32_t){0}, 0, clock_monotonic() + BURST_NS);
    if (!is_worth_keeping())
        tripwire_lift();
}

bool tripwire_tend(void)
{
    const bool stays = is_worth_keeping();

    if (stays)
        arm(0);
    else if (wire.arming)
        tripwire_lift();
    return stays;
}

void tripwire_remove(void)
{
    if (__atomic_exchange_n(&wire.arming, 0, __ATOMIC_RELAXED))
        tripwire_lift();
}

uint64_t tripwire_take_cost_ns(void)
{
    return __atomic_exchange_n(&wire.cost_ns, 0, __ATOMIC_RELAXED);
}

bool tripwire_is_due(void)
{
    const struct thread_sampling *sampling = &hot.thread->sampling;
    const uint32_t arming = __atomic_load_n(&wire.arming, __ATOMIC_ACQUIRE);

    return arming &&
           (arming != sampling->arming || (sampling->burst_left && clock_ticks() >= sampling->due));
}

/* The samples of a burst stand for equal slices of the time since the one before. */
static void take_slice(struct thread_sampling *sampling, struct sled_sample *head)
{
    const uint32_t arming = __atomic_load_n(&wire.arming, __ATOMIC_ACQUIRE);
    const uint64_t since = __atomic_load_n(&wire.since, __ATOMIC_RELAXED);

    if (arming != sampling->arming) {
        sampling->arming = arming;
        sampling->due = __atomic_load_n(&wire.armed_at, __ATOMIC_RELAXED);
        sampling->burst_left = BURST;
        sampling->burst_end = head->ticks + __atomic_load_n(&wire.reach, __ATOMIC_RELAXED);
        sampling->covered_until = sampling->covered_until > since ? sampling->covered_until : since;
    }
    if (head->ticks > sampling->due + clock_ns_to_ticks(PROMPT_NS)) {
        sampling->burst_left = 1;
        sampling->burst_end = head->ticks;
    }
    /* Unless all are traps, the thread may have left a function unseen. Its callers are right. */
    if (!traps_are_whole() || sampling->burst_end <= sampling->covered_until) {
        sampling->burst_left = 0;
        return;
    }
    head->from = sampling->covered_until;
    head->to = head->from + (sampling->burst_end - head->from) / sampling->burst_left--;
    sampling->covered_until = head->to;
}

bool tripwire_check(struct log *log, const struct hit *hit, uint64_t time)
{
    struct thread_sampling *sampling = &hot.thread->sampling;
    struct sled_sample head = {SLED_SAMPLE_SLED, .ticks = time, time, time};

    if (!hit || hit_kind(hit) == SLED_EVENT_NONE || !tripwire_is_due())
        return true;
    take_slice(sampling, &head);

    const bool written = own_sample_write(log, head, hit);
    const uint64_t now = clock_ticks(), pause = clock_ns_to_ticks(PAUSE_NS) + 1;
    const uint64_t cost_ns = clock_ticks_to_ns(now - time);

    /* A fixed pause could fall in step with a loop. */
    sampling->due = now + pause + (now * 0x9e3779b97f4a7c15U >> 40) % pause;
    __atomic_add_fetch(&wire.cost_ns, cost_ns < TRIPWIRE_COST_NS ? cost_ns : TRIPWIRE_COST_NS,
                       __ATOMIC_RELAXED);
    return written;
}

bool tripwire_count_hit(void)
{
    struct thread_sampling *sampling = &hot.thread->sampling;
    const uint32_t laying = __atomic_load_n(&wire.laying, __ATOMIC_RELAXED);

    if (sampling->laying != laying) {
        sampling->laying = laying;
        sampling->hits = 0;
    }
    if (++sampling->hits % MANY_HITS)
        return false;

    uint32_t *bell = __atomic_load_n(&wire.bell, __ATOMIC_RELAXED);

    __atomic_add_fetch(&wire.cost_ns, (uint64_t)MANY_HITS * HIT_NS, __ATOMIC_RELAXED);
    meter_charge(COST_SAMPLES, (uint64_t)MANY_HITS * HIT_NS);
    if (!__atomic_exchange_n(&wire.is_costly, true, __ATOMIC_RELAXED) && bell) {
        __atomic_add_fetch(bell, 1, __ATOMIC_SEQ_CST);
        wait_wake_all(bell);
    }
    return sampling->hits == MOST_HITS;
}
