/* A forked child must not write to its parent's trace, nor wait for a lock that another of its
   parent's threads held; and _Fork and a raw clone run no fork handlers. So such state lives in one
   page that the kernel zeroes in the child. The child finds its locks free and the revision
   changed, and so takes the slow path, which begins a new generation. */
#ifndef SLED_OS_FORK_PAGE_H
#define SLED_OS_FORK_PAGE_H

#include "os/system.h"

#define FORK_PAGE_LOCKS 12

/* No revision has this value, not even a wiped one. */
#define NO_REVISION 1

struct process {
    /* Changes whenever threads must look again at what they are to do. Each keeps a copy, and takes
       the slow path once they differ. First, for assembly. */
    uint32_t revision;
    /* Counts forks since the runtime was loaded, from 1; 0 in a child that has not yet noticed. */
    uint32_t generation;
    int pid;
    uint32_t saver;       /* the thread that is saving snapshots, until the kernel clears this */
    bool memory_is_whole; /* no fork has cut an allocation short */
    _Alignas(64) uint32_t session_users;
    uint32_t map_readers; /* threads that are reading a map, and so hold up dlclose */
    uint32_t locks[FORK_PAGE_LOCKS];
} __attribute__((aligned(MACHINE_LARGEST_PAGE)));

extern __attribute__((visibility("hidden"))) struct process process;

void process_init(void);

/* In a child, under LOCK_CONTROL: ends the state of not having noticed the fork. */
void process_begin_generation(void);

/* Sends every thread through the slow path at its next sled. */
void process_revise(void);

#endif
