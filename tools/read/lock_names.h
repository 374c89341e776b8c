/* Names a lock after the variable that it lies in, from the very build that was traced. */
#ifndef SLED_TOOLS_LOCK_NAMES_H
#define SLED_TOOLS_LOCK_NAMES_H

#include "read/model.h"

struct lock_names *lock_names_open(const struct functions *functions);

/* "cache_lock" or "db::table+0x28", for the caller to free; or NULL, as for a lock on the heap.
   Warns once of each module that may hold a lock but cannot be read. */
char *lock_names_find(struct lock_names *names, const struct trace *trace, uint64_t address);
void lock_names_close(struct lock_names *names);

#endif
