/* Appends chunks to the process's trace. Call with signals blocked. The first failure ends the
   trace: it is reported and marked in the header, and every later write fails quietly. */
#ifndef SLED_RECORDER_FILE_WRITER_H
#define SLED_RECORDER_FILE_WRITER_H

#include "session/options.h"
#include "common/abi/trace.h"

bool writer_open(const struct options *options, enum sled_trace_mode mode, bool forked);

/* Lets go of a trace that a forked child has inherited, leaving the file alone. */
void writer_disown(void);

/* Lets go of the trace as it is, unless that has been done. */
void writer_close(void);

/* Differs for each trace that the process opens. */
extern __attribute__((visibility("hidden"))) uint32_t writer_traces;

static inline uint32_t writer_serial(void)
{
    return __atomic_load_n(&writer_traces, __ATOMIC_RELAXED);
}

/* `size` is a multiple of 8, and `body` is aligned likewise. */
bool writer_append(enum sled_chunk_kind kind, const void *body, size_t size);

/* Copies the trace's absolute path into PATH_MAX bytes. Returns how many snapshots it has had. */
unsigned writer_describe(char *path);

uint64_t writer_size(void);

/* What rings and snapshots may still take. Some of max_size is left for all else. */
uint64_t writer_room(void);

uint64_t writer_min_ticks(void);
void writer_state_cost(uint64_t call_ticks);
void writer_add_features(uint64_t features);
void writer_count_lost(int64_t events);
void writer_count_stalls(uint64_t count, uint64_t ticks);

/* SLED_ENDING_STOPPED closes the trace. After SLED_ENDING_EXIT, later events are still saved. */
void writer_end(enum sled_trace_ending ending, bool announce);
void writer_out_of_memory(void);

/* Ends the trace. Always false. */
bool writer_reach_max_size(void);

#endif
