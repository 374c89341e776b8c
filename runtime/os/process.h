/* State that a forked child must not inherit, in a page that the kernel wipes. That covers _Fork
   and raw clone, which run no handlers. */
#ifndef SLED_OS_PROCESS_H
#define SLED_OS_PROCESS_H

#include "os/system.h"

/* Take them in this order, and only with signals blocked. */
enum lock {
    LOCK_SESSION, /* starting and stopping, which wait for session_enter's callers */
    LOCK_CONTROL, /* the session, modules and patching */
    LOCK_THREADS,
    LOCK_FIBERS,
    LOCK_STORE,
    LOCK_NAMES,
    LOCK_WRITER,
    LOCK_MEMORY,
    LOCKS,
};

/* No revision has this value, not even a wiped one. */
#define NO_REVISION 1

struct process {
    /* Each thread keeps a copy, and takes the slow path once they differ. First, for assembly. */
    uint32_t revision;
    /* Counts forks since the runtime was loaded, from 1; 0 in a child that has not yet noticed. */
    uint32_t generation;
    int pid;
    uint32_t saver;       /* the thread that is saving snapshots, until the kernel clears this */
    bool memory_is_whole; /* no fork has cut an allocation short */
    _Alignas(64) uint32_t session_users;
    uint32_t map_readers; /* threads that are reading a name, and so hold up dlclose */
    uint32_t locks[LOCKS];
} __attribute__((aligned(MACHINE_LARGEST_PAGE)));

extern __attribute__((visibility("hidden"))) struct process process;

void process_init(void);

/* In a child, under LOCK_CONTROL: ends the state of not having noticed the fork. */
void process_begin_generation(void);

/* Sends every thread through the slow path at its next sled. */
void process_revise(void);

void lock(enum lock which);
void unlock(enum lock which);

#endif
