/* Forks the child, and shares its result. */
#include "live/shield.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/cli.h"
#include "util/clock.h"

static pid_t tool;

bool shield_is_abandoned(void)
{
    return getppid() != tool;
}

void shield_hurry(bool hurries)
{
    sched_setscheduler(0, hurries ? SCHED_FIFO : SCHED_OTHER,
                       &(const struct sched_param){.sched_priority = hurries});
}

void shield_await_child(uint64_t deadline)
{
    const uint64_t now = monotonic_ns(), left = deadline > now ? deadline - now : 0;
    const struct timespec limit = {(time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND)};
    sigset_t news;

    sigemptyset(&news);
    sigaddset(&news, SIGCHLD);
    sigtimedwait(&news, NULL, deadline ? &limit : NULL);
}

static _Noreturn void be_child(void (*work)(void *state), void *state)
{
    setsid();
    /* So that `pkill sledctl` passes it by, even with -f. */
    prctl(PR_SET_NAME, "sled-attach");
    strncpy(program_invocation_name, "attach", strlen(program_invocation_name));
    signal(SIGCHLD, SIG_DFL);
    work(state);
    _exit(0);
}

bool shield_run(void (*work)(void *state), void *state, size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigset_t all, before;
    int status = 0;

    if (shared == MAP_FAILED)
        cli_fail("out of memory");
    memcpy(shared, state, size);
    tool = getpid();
    fflush(NULL);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    const pid_t child = fork();

    if (child == 0)
        be_child(work, shared);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child < 0)
        cli_fail("cannot start a process: %s", strerror(errno));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    memcpy(state, shared, size);
    munmap(shared, size);
    return status == 0;
}
