/* The names of a flight recording's threads, in records of the file that are used again and again.
   Call under LOCK_STORE. */
#ifndef SLED_RECORDER_STORES_THREAD_TABLE_H
#define SLED_RECORDER_STORES_THREAD_TABLE_H

#include "common/abi/trace.h"

/* Lets go of an earlier trace's. Needs no lock. */
void thread_table_reset(void);

/* An unused record; or NULL if the trace has ended. */
struct sled_trace_thread *thread_table_add(void);

/* The number goes last, so that a kill leaves no thread with another's tid. */
static inline void thread_table_set(struct sled_trace_thread *record,
                                    const struct sled_trace_thread *thread)
{
    record->tid = thread->tid;
    __builtin_memcpy(record->name, thread->name, sizeof record->name);
    __atomic_store_n(&record->thread, thread->thread, __ATOMIC_RELEASE);
}

static inline void thread_table_clear(struct sled_trace_thread *record)
{
    __atomic_store_n(&record->thread, 0, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

#endif
