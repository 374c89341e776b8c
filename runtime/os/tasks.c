/* Reads /proc/self/task. */
#include "os/tasks.h"

#include "common/abi/control.h"
#include "common/text/text.h"
#include "os/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* The low bits of a clock's id that ask for one thread's time on a processor. */
#define THREAD_RUN_CLOCK 6

static uintptr_t read_number(const char *at, unsigned base)
{
    uintptr_t value = 0;

    for (; (*at >= '0' && *at <= '9') || (*at >= 'a' && *at <= 'f'); at++)
        value = value * base + (uintptr_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    return value;
}

bool tasks_visit(void (*visit)(pid_t tid, void *argument), void *argument)
{
    _Alignas(struct dirent64) char bytes[4096] = "";
    int folder = sys_open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);

    if (folder < 0)
        return false;
    folder = system_raise_descriptor(folder);
    for (long size; (size = sys_getdents(folder, bytes, sizeof bytes)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(bytes + at);

            if (entry->d_name[0] != '.')
                visit((pid_t)read_number(entry->d_name, 10), argument);
            at += entry->d_reclen;
        }
    }
    sys_close(folder);
    return true;
}

static long read_about(pid_t tid, const char *file, char *bytes, size_t size)
{
    char path[64];
    struct text text = text_in(path, sizeof path);

    text_format(&text, "/proc/self/task/%d/%s", tid, file);
    return system_read_file(path, bytes, size);
}

void task_name(pid_t tid, char name[TASK_NAME_SIZE])
{
    char line[TASK_NAME_SIZE + 1];
    const long length = read_about(tid, "comm", line, sizeof line);

    memset(name, 0, TASK_NAME_SIZE);
    if (length > 0)
        memcpy(name, line, (size_t)length - 1);
}

bool task_exists(pid_t tid)
{
    char line[2];

    return read_about(tid, "comm", line, sizeof line) != -ENOENT ||
           read_about(sys_gettid(), "comm", line, sizeof line) < 0;
}

uint64_t task_run_time(pid_t tid)
{
    return clock_read((clockid_t)(~(unsigned)tid << 3 | THREAD_RUN_CLOCK));
}

static const struct sled_sights *outside_sights;

void tasks_accept_sights(const struct sled_sights *sights)
{
    __atomic_store_n(&outside_sights, sights, __ATOMIC_RELAXED);
}

/* One that is not where it was seen has run since. */
static enum task_state locate_from_outside(pid_t tid, struct task_position *position)
{
    const struct sled_sights *sights = __atomic_load_n(&outside_sights, __ATOMIC_RELAXED);

    if (!sights || !sights->count)
        return TASK_HIDDEN;
    for (size_t i = 0; i < sights->count && i < SLED_MOST_SIGHTS; i++) {
        const struct sled_sight sight = sights->items[i];

        if (sight.tid == (uint64_t)tid && sight.run_ns && sight.run_ns == position->run_ns) {
            position->sp = (uintptr_t)sight.sp;
            position->pc = (uintptr_t)sight.pc;
            return position->sp ? TASK_STILL : TASK_GONE;
        }
    }
    return TASK_RUNNING;
}

/* The line is "running", or else hexadecimal numbers of which the last two are wanted. */
enum task_state task_locate(pid_t tid, struct task_position *position)
{
    char line[256];

    *position = (struct task_position){.run_ns = task_run_time(tid)};
    if (read_about(tid, "syscall", line, sizeof line) <= 0)
        return task_exists(tid) ? locate_from_outside(tid, position) : TASK_GONE;
    if (line[0] == 'r')
        return TASK_RUNNING;
    for (const char *at = line; *at; at++) {
        if (*at == 'x') {
            position->sp = position->pc;
            position->pc = read_number(at + 1, 16);
        }
    }
    /* A main thread that has ended is listed still, with no stack. */
    return !position->sp ? TASK_GONE : position->run_ns ? TASK_STILL : TASK_HIDDEN;
}

bool task_has_moved(pid_t tid, const struct task_position *position)
{
    return task_run_time(tid) != position->run_ns;
}
