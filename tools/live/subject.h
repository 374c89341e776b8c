/* A process that is about to be attached to, and the search for a thread to borrow. */
#ifndef SLED_TOOLS_LIVE_SUBJECT_H
#define SLED_TOOLS_LIVE_SUBJECT_H

#include "live/hazards.h"
#include "live/remote_call.h"

enum {
    SUBJECT_PATIENCE_SECONDS = 5,
};

struct subject {
    struct memory_map memory;
    struct loaded loaded;
    struct hazards hazards;
    uint64_t signal_return;
    char *refusal; /* why it cannot be attached to, once that is known; NULL also if it has gone */
};

/* Each of these is false if the process has gone, or after setting `refusal`. Close it whatever
   they return. */
bool subject_open(struct subject *subject, pid_t pid);
void subject_close(struct subject *subject);

/* Waits for a safe moment, and leaves a thread stopped at it. With `needs_loader`,
   a thread that is asleep inside the dynamic loader is in the way too. */
bool subject_borrow(struct subject *subject, bool needs_loader, struct borrowed_thread *borrowed);

/* Always false. */
bool subject_refuse(struct subject *subject, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
