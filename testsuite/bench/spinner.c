/* Reads the clock until SIGTERM, and prints the longest gap between two readings, in nanoseconds.
   Every 20 us it passes the reading to tick, so a trace can tell when its first event came. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
    TICK_NS = 20000
};

static volatile sig_atomic_t is_over;
static volatile uint64_t last_tick;

static void end(int signal_number)
{
    is_over = signal_number;
}

static inline __attribute__((always_inline)) uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

__attribute__((noinline)) void tick(uint64_t time);

void tick(uint64_t time)
{
    last_tick = time;
}

int main(void)
{
    uint64_t longest = 0;
    uint64_t before;

    signal(SIGTERM, end);
    puts("ready");
    fflush(stdout);
    before = now();
    for (int is_last = 0; !is_last;) {
        is_last = is_over;

        const uint64_t time = now();

        if (time - before > longest)
            longest = time - before;
        if (time - last_tick >= TICK_NS)
            tick(time);
        before = time;
    }
    printf("%ju\n", (uintmax_t)longest);
    return 0;
}
