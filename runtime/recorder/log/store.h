/* Where a thread's full buffers go, which is all that tells the recording modes apart. Each
   function that can fail returns false once the trace has ended. */
#ifndef SLED_RECORDER_LOG_STORE_H
#define SLED_RECORDER_LOG_STORE_H

#include "session/options.h"
#include "common/abi/trace.h"

struct log;

struct batch {
    const struct sled_events_head *head; /* the events follow it */
    size_t count;
    uint64_t time; /* when it ends */
    bool final;    /* if not, it will come again with more events */
};

struct store {
    enum sled_trace_mode mode;
    /* Each buffer must make sense alone: it first states the calls that are open, and a switch of
       stacks closes one's calls and states the other's. */
    bool stands_alone;
    bool takes_partial_batches;
    /* Lets go of an earlier trace's memory; then, unless `options` is NULL, prepares for a new one.
     */
    void (*reset)(const struct options *options);
    /* Sees that the log has a buffer, by setting its `offset` and `size` and mapping its window. */
    bool (*provide)(struct log *log);
    bool (*save)(struct log *log, const struct batch *batch);
    /* The log has been saved, and has let go of the buffer at `offset`. */
    void (*release)(struct log *log, uint64_t offset);
    /* The log's thread has a new name. If this is NULL, a THREAD chunk is appended. */
    void (*name)(const struct log *log);
};

#endif
