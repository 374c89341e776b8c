/* Where a thread's log is kept. */
#ifndef SLED_RECORDER_LOG_THREAD_LOG_H
#define SLED_RECORDER_LOG_THREAD_LOG_H

#include "recorder/log/log.h"
#include "session/thread.h"

/* NOLINTNEXTLINE(misc-redundant-expression): the two windows happen to be of one size */
_Static_assert(sizeof(struct log) <= THREAD_PART_SIZE && LOG_WINDOW_SIZE <= THREAD_WINDOW_SIZE,
               "a thread has space for its log");

static inline struct log *thread_log(const struct thread *thread)
{
    return thread_part(thread, THREAD_SLOT_RECORDER);
}

#endif
