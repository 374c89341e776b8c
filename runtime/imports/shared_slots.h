/* Slots that code may also read as a function's address, which must not change: the program may
   compare it with one that it has kept. Call in a job, under LOCK_CONTROL. */
#ifndef SLED_IMPORTS_SHARED_SLOTS_H
#define SLED_IMPORTS_SHARED_SLOTS_H

#include "imports/importers.h"

struct shared_slot {
    struct redirection change;
    bool is_called;
    bool is_read;
};

/* Of one module. Begins as zeros. */
struct shared_slots {
    struct shared_slot *items;
    uint32_t count;
    uint32_t capacity;
};

void shared_slots_add(struct shared_slots *slots, const struct redirection *change,
                      struct gaps *gaps);

/* Plans to change each slot that is only called through; for the others, to point the calls at
   another word. Frees `slots`. */
void shared_slots_plan(struct shared_slots *slots, struct importer *importer, struct gaps *gaps);

#endif
