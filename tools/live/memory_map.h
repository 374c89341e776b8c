/* A running process's memory: its mappings, and its contents through /proc/PID/mem. Opening that
   takes the same right as ptrace, and unlike process_vm_readv it reads pages that are only
   writable, as the runtime's are. */
#ifndef SLED_TOOLS_LIVE_MEMORY_MAP_H
#define SLED_TOOLS_LIVE_MEMORY_MAP_H

#include "util/xalloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
    uint64_t low;
    uint64_t high;
    uint64_t offset;
    bool writable;
    bool executable;
    char *path; /* empty if it is anonymous */
};

struct memory_map {
    pid_t pid;
    pid_t thread; /* a living one, through which /proc shows the process */
    int file;
    ARRAY(struct mapping) mappings;
};

/* Returns 0 or an error number. Close it whatever this returns. */
int memory_map_open(struct memory_map *memory, pid_t pid, bool for_writing);
void memory_map_close(struct memory_map *memory);

/* Reads the list of mappings again. */
void memory_map_refresh(struct memory_map *memory);
const struct mapping *memory_map_find(const struct memory_map *memory, uint64_t address);

/* Where these bytes first are in the mapping that holds `address`; or 0. */
uint64_t memory_map_search(const struct memory_map *memory, uint64_t address, const void *bytes,
                           size_t size);

/* All or nothing. Both fail once the process has run another program. */
bool memory_map_read(const struct memory_map *memory, uint64_t address, void *bytes, size_t size);
bool memory_map_write(const struct memory_map *memory, uint64_t address, const void *bytes,
                      size_t size);

#endif
