/* What /proc says of this process's threads. Nothing here stops or signals one. */
#ifndef SLED_OS_TASKS_H
#define SLED_OS_TASKS_H

#include "os/system.h"

#define TASK_NAME_SIZE 16

enum task_state {
    TASK_STILL,
    TASK_RUNNING,
    TASK_HIDDEN, /* as in a process that has changed its user */
    TASK_GONE,
};

struct task_position {
    uintptr_t sp;
    uintptr_t pc;
    uint64_t run_ns;
};

/* False if they cannot be listed. */
bool tasks_visit(void (*visit)(pid_t tid, void *argument), void *argument);

void task_name(pid_t tid, char name[TASK_NAME_SIZE]);
bool task_exists(pid_t tid);

/* For how many nanoseconds it has run. */
uint64_t task_run_time(pid_t tid);

struct sled_sights;

/* For where the process may not read its own /proc. */
void tasks_accept_sights(const struct sled_sights *sights);

/* Fills in `position` for one that is still. */
enum task_state task_locate(pid_t tid, struct task_position *position);

/* Whether it has run at all since then, even if only to come back to the same place. */
bool task_has_moved(pid_t tid, const struct task_position *position);

#endif
