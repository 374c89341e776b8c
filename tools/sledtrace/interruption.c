/* The signals are blocked between waits, so that none can come just before one. */
#include "sledtrace/interruption.h"

#include "common/abi/portable.h"

#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier[SLED_COUNT(signals)];
static sigset_t earlier_mask;
static volatile sig_atomic_t received;

static void take_note(int signal_number)
{
    received = signal_number;
}

void interruption_defer(void)
{
    sigset_t deferred;

    sigemptyset(&deferred);
    for (size_t i = 0; i < SLED_COUNT(signals); i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = take_note}, &earlier[i]);
        sigaddset(&deferred, signals[i]);
        /* As under nohup. A script's background job ignores SIGINT too, but is sent it on purpose.
         */
        if (signals[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN)
            signal(SIGHUP, SIG_IGN);
    }
    sigprocmask(SIG_BLOCK, &deferred, &earlier_mask);
    signal(SIGPIPE, SIG_IGN);
}

/* One that is pending is taken as a part of the request that has been met. */
void interruption_allow(void)
{
    sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
    for (size_t i = 0; i < SLED_COUNT(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
}

bool interruption_wait(struct pollfd *watched, uint64_t ns)
{
    const struct timespec limit = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};

    return ppoll(watched, watched != NULL, &limit, &earlier_mask) != 0;
}

int interruption_signal(void)
{
    return received;
}
