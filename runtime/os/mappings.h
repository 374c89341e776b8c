/* What the kernel says of this process's mappings. Needs a job's large stack. */
#ifndef SLED_OS_MAPPINGS_H
#define SLED_OS_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t low;
    uintptr_t high;
    int protection;
    uint64_t inode;
    const char *path; /* empty if it has none; a deleted file's ends in " (deleted)" */
};

typedef void mapping_visitor(const struct mapping *mapping, void *argument);

/* Visits, in order, those that overlap the range. Visits none if /proc cannot be read. */
void mappings_visit(uintptr_t low, uintptr_t high, mapping_visitor *visit, void *argument);

#endif
