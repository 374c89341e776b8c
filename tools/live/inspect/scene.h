/* What was seen of a process's threads. Each was seen at a moment of its own. */
#ifndef SLED_TOOLS_LIVE_INSPECT_SCENE_H
#define SLED_TOOLS_LIVE_INSPECT_SCENE_H

#include "common/abi/view.h"
#include "live/unwind.h"

enum {
    SCENE_MOST_FRAMES = 4096,
};

/* Why a stack does not reach the start of its thread. */
enum stack_gap {
    GAP_NONE,
    GAP_NO_TABLES,
    GAP_TOO_DEEP,
    GAP_MINDS_STOP,
    GAP_NOT_STOPPED,
    GAP_GUESSED, /* it does, but see guess.h */
};

enum wait_kind {
    WAIT_NONE, /* it is running, or in no system call */
    WAIT_OTHER,
    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_LIBC_LOCK,
    WAIT_JOIN,
    WAIT_CONDITION,
    WAIT_SEMAPHORE,
    WAIT_BARRIER,
    WAIT_ONCE,
    WAIT_FUTEX,
    WAIT_DESCRIPTOR,
    WAIT_POLL,
    WAIT_SLEEP,
    WAIT_SIGNAL,
    WAIT_CHILD,
    WAIT_KINDS,
};

enum holder_kind {
    HOLDER_UNKNOWN,
    HOLDER_THREAD,
    HOLDER_ENDED,
    HOLDER_ELSEWHERE, /* the lock is shared, and this process has no such thread */
    HOLDER_READERS,
    HOLDER_KINDS,
};

struct wait {
    enum wait_kind kind;
    const char *system_call; /* NULL if its name is not known */
    const char *function;    /* the C library's; NULL likewise */
    uint64_t address;        /* of the lock or the futex; or 0 */
    int descriptor;          /* for WAIT_DESCRIPTOR */
    bool is_timed;           /* known only for a futex */
    enum holder_kind holder_kind;
    pid_t holder; /* as this tool sees it for HOLDER_THREAD, and else as the lock says */
};

/* What the recording says of a frame's call. */
struct open_call {
    uint32_t function; /* its id; 0 if the recording has no such call */
    bool is_exact;     /* otherwise it had begun by then */
    uint64_t start;    /* in ticks; 0 if it is not known */
};

enum calls_state {
    CALLS_UNREAD,
    CALLS_READ,
    CALLS_MUTED,
    CALLS_IN_FLUX,
};

/* How long a frame's call has been open. */
struct age {
    uint64_t ns; /* 0 if it is not known */
    bool is_least;
};

/* One moment, on the processor's counter and on CLOCK_MONOTONIC. */
struct moment {
    uint64_t counter;
    uint64_t ns;
};

struct recording {
    uint64_t view_address; /* 0 if the process has no runtime that shows itself */
    struct sled_view view;
    const char *mode;    /* NULL unless it is tracing */
    const char *no_ages; /* if so, why no call's age can be told; or NULL */
    struct moment first_look;
};

/* The part of a thread that is learnt while it is held. */
struct glimpse {
    struct thread_sight sight;
    enum stack_gap gap;
    int error;               /* of ptrace, for GAP_NOT_STOPPED */
    unsigned register_count; /* 0 if it was not stopped */
    uint64_t registers[CPU_MOST_REGISTERS];
    enum calls_state calls;
    uint64_t time; /* in the recording's ticks, if there is one */
};

struct seen_thread {
    pid_t id;
    pid_t inner_id; /* in the process's own namespace, as its locks have it */
    char *name;
    struct glimpse glimpse;
    struct machine_stack stack;
    uint64_t record;         /* the address of the runtime's state for it in this session, or 0 */
    struct open_call *calls; /* these two have one for each frame */
    struct age *ages;
    struct wait wait;
    size_t deadlock; /* which of the scene's it is part of, from 1; or 0 */
    size_t group;    /* from 1; equal stacks have the same */
};

struct scene {
    pid_t pid;
    char *name;
    struct memory_map memory;
    struct loaded loaded;
    struct recording recording;
    ARRAY(struct seen_thread) threads;
    size_t deadlocks;
    size_t groups;
};

static inline struct seen_thread *scene_thread(const struct scene *scene, pid_t id)
{
    for (size_t i = 0; i < scene->threads.count; i++)
        if (scene->threads.items[i].id == id)
            return &scene->threads.items[i];
    return NULL;
}

#endif
