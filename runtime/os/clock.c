/* Chooses and reads the clock. It avoids libc's clock_gettime, which programs replace. */
#include "os/clock.h"

#include "os/loader.h"

#include <string.h>

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"

enum {
    CALIBRATION_NS = 50000,
    ROUGH_WIDTH_NS = 1000,
};

enum sled_trace_clock clock_kind;

static clock_function *vdso_clock;

/* With 32 bits after the point. */
static uint64_t ns_per_tick, ticks_per_ns;

void clock_init(void)
{
    vdso_clock = loader_vdso_clock();
}

static bool kernel_trusts_counter(void)
{
    char sources[256];
    const size_t length = strlen(MACHINE_CLOCK_SOURCE);

    if (!length)
        return true;
    /* The kernel takes a counter that it has caught drifting off this list. With no list to ask,
       as in a chroot, go by the processor. */
    if (system_read_file(CLOCK_SOURCES, sources, sizeof sources) <= 0)
        return machine_counter_is_invariant();
    for (const char *at = sources; *at; at++)
        if ((at == sources || at[-1] == ' ') && strncmp(at, MACHINE_CLOCK_SOURCE, length) == 0 &&
            at[length] <= ' ')
            return at == sources || machine_counter_is_invariant();
    return false;
}

void clock_choose(bool allow_counter)
{
    clock_kind =
        allow_counter && kernel_trusts_counter() ? SLED_CLOCK_COUNTER : SLED_CLOCK_MONOTONIC;
}

uint64_t clock_read(clockid_t clock)
{
    struct timespec now = {0};

    if (!vdso_clock || vdso_clock(clock, &now) != 0)
        sys_clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t clock_monotonic(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

struct sled_clock_point clock_point(void)
{
    struct sled_clock_point best = {0};
    uint64_t narrowest = UINT64_MAX;

    if (clock_kind == SLED_CLOCK_MONOTONIC) {
        best.ticks = best.monotonic_ns = clock_monotonic();
        return best;
    }
    /* An interruption between the readings would skew the pair. */
    for (int attempt = 0; attempt < 4; attempt++) {
        const uint64_t before = machine_counter();
        const uint64_t ns = clock_monotonic();
        const uint64_t width = machine_counter() - before;

        if (width < narrowest) {
            narrowest = width;
            best = (struct sled_clock_point){before + width / 2, ns};
        }
    }
    return best;
}

struct sled_clock_point clock_rough_point(void)
{
    if (clock_kind == SLED_CLOCK_MONOTONIC)
        return clock_point();

    const uint64_t before = machine_counter();
    const uint64_t ns = clock_monotonic();
    const uint64_t width = machine_counter() - before;

    return clock_ticks_to_ns(width) <= ROUGH_WIDTH_NS
               ? (struct sled_clock_point){before + width / 2, ns}
               : clock_point();
}

struct sled_clock_point clock_calibrate(struct sled_clock_point start)
{
    struct sled_clock_point now;

    do
        now = clock_point();
    while (now.monotonic_ns - start.monotonic_ns < CALIBRATION_NS);

    uint64_t ns = now.monotonic_ns - start.monotonic_ns, ticks = now.ticks - start.ticks;

    while ((ns | ticks) >> 31) {
        ns >>= 1;
        ticks >>= 1;
    }
    ns_per_tick = (ns << 32) / (ticks ? ticks : 1);
    ticks_per_ns = (ticks << 32) / (ns ? ns : 1);
    return now;
}

/* `factor` has 32 bits after the point. */
static uint64_t scale(uint64_t value, uint64_t factor)
{
#ifdef __SIZEOF_INT128__
    return (uint64_t)((unsigned __int128)value * factor >> 32);
#else
    const uint64_t low = (uint32_t)value;

    return (value >> 32) * factor + low * (factor >> 32) + (low * (uint32_t)factor >> 32);
#endif
}

uint64_t clock_ticks_to_ns(uint64_t ticks)
{
    return scale(ticks, ns_per_tick);
}

uint64_t clock_ns_to_ticks(uint64_t ns)
{
    return scale(ns, ticks_per_ns);
}
