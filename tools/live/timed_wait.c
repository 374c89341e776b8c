/* Reads /proc/TID/sched. Each doubt is settled towards the longer wait. */
#include "live/timed_wait.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/process.h"

enum {
    TIMEOUT_ARGUMENT = 3,
    LEAST_MS = 10,
};

struct schedule {
    uint64_t last_ran_ms; /* by its processor's own clock, which leaves out stolen time */
    uint64_t sleeps;
};

static struct schedule schedule_of(pid_t thread)
{
    FILE *file = process_open_entry(thread, "sched");
    struct schedule schedule = {0};
    char line[256];

    while (file && fgets(line, sizeof line, file)) {
        const char *colon = strrchr(line, ':');

        if (colon && strstr(line, "se.exec_start ") == line)
            schedule.last_ran_ms = strtoull(colon + 1, NULL, 10);
        if (colon && strstr(line, "nr_voluntary_switches ") == line)
            schedule.sleeps = strtoull(colon + 1, NULL, 10);
    }
    if (file)
        fclose(file);
    return schedule;
}

/* 0 if this process cannot run there. */
static uint64_t clock_of_processor(size_t processor)
{
    cpu_set_t own, that;

    CPU_ZERO(&that);
    CPU_SET(processor, &that);
    if (sched_getaffinity(0, sizeof own, &own) != 0 || sched_setaffinity(0, sizeof that, &that))
        return 0;

    const uint64_t now = schedule_of(gettid()).last_ran_ms;

    sched_setaffinity(0, sizeof own, &own);
    return now;
}

/* 0 for any other call, and for no timeout. */
static uint64_t timeout_of(const struct cpu_syscall *call)
{
    const int timeout = (int)call->arguments[TIMEOUT_ARGUMENT];
    bool is_epoll = call->number == SYS_epoll_pwait;

#ifdef SYS_epoll_wait
    is_epoll |= call->number == SYS_epoll_wait;
#endif
    return is_epoll && timeout > 0 ? (uint64_t)timeout : 0;
}

static struct timed_wait measure(pid_t thread)
{
    const struct schedule schedule = schedule_of(thread);
    const uint64_t now = clock_of_processor((size_t)process_figure(thread, PROCESS_PROCESSOR));
    const bool is_known = schedule.last_ran_ms && now > schedule.last_ran_ms + LEAST_MS &&
                          process_state(thread) == 'S';

    /* Both readings were rounded down. */
    return (struct timed_wait){thread, schedule.sleeps,
                               is_known ? now - schedule.last_ran_ms - 1 : 0};
}

struct timed_wait timed_wait_measure(pid_t thread, const struct cpu_syscall *call)
{
    const uint64_t timeout = timeout_of(call);

    if (timeout <= LEAST_MS)
        return (struct timed_wait){0};

    const struct timed_wait wait = measure(thread);

    if (!wait.waited_ms || wait.waited_ms + LEAST_MS < timeout)
        return wait;
    /* One that is about to end could be mistaken for the next. */
    usleep(2 * LEAST_MS * 1000);
    return measure(thread);
}

void timed_wait_deduct(const struct timed_wait *wait, const struct memory_map *memory,
                       struct cpu_registers *registers)
{
    const struct cpu_syscall call = cpu_syscall_of(registers);
    const struct mapping *code = memory_map_find(memory, cpu_pc(registers));
    const uint64_t timeout = timeout_of(&call);

    /* The stop is the one sleep more. Other code than libc's may use the register again. */
    if (wait->waited_ms && timeout && schedule_of(wait->thread).sleeps == wait->sleeps + 1 &&
        code && strstr(code->path, "/libc.so"))
        cpu_set_argument(registers, TIMEOUT_ARGUMENT,
                         timeout > wait->waited_ms ? timeout - wait->waited_ms : 1);
}
