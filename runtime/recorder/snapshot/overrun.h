/* The watched calls that are open now, and so may yet prove part of an incident. Call inside
   session_enter, with no lock held. It uses no thread-local storage. */
#ifndef SLED_RECORDER_SNAPSHOT_OVERRUN_H
#define SLED_RECORDER_SNAPSHOT_OVERRUN_H

#include <stdint.h>

/* Each start is shifted by the call's idle time, and is UINT64_MAX if there is no such call. */
struct overrun {
    uint64_t seen;    /* calls that began later are left out */
    uint64_t awaited; /* the earliest start of one that is, or may soon be, slow */
    uint64_t overdue; /* and of one that is slow or stuck already */
};

struct overrun overrun_find(uint64_t soon_ns);

#endif
