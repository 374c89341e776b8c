/* Threads that had no event, as SILENT_THREAD chunks describe them. */
#ifndef SLED_TOOLS_SILENT_THREADS_H
#define SLED_TOOLS_SILENT_THREADS_H

#include "common/abi/silent_thread.h"
#include "read/model.h"

struct silent_thread {
    struct sled_silent_thread head;
    uint32_t *ids;
};

/* Begins as zeros. */
struct silent_threads {
    ARRAY(struct silent_thread) all;
    struct keymap by_tid; /* to an index, plus 1 */
};

/* Returns false if the body is malformed. */
bool silent_threads_add(struct silent_threads *silent, const char *body, size_t size);

/* Once the trace has its other threads: adds these, each with one chunk that states its open calls,
   and frees `silent`. */
void silent_threads_finish(struct silent_threads *silent, struct trace *trace);

#endif
