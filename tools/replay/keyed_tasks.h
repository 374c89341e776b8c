/* A keyed task is a ScopedTask that does not lie on a stack, as in a coroutine. It is played as a
   task if it nests as one, and else as a span. See docs/internals/coroutines.md. */
#ifndef SLED_TOOLS_KEYED_TASKS_H
#define SLED_TOOLS_KEYED_TASKS_H

#include "read/model.h"

/* Zero all but the first field to begin. */
struct keyed_tasks {
    struct trace *trace;
    bool are_sorted;
    struct keymap spans; /* the keys of those that do not nest */
    ARRAY(uint64_t) payload;
};

/* If `*event` is about a keyed task, makes it and `*payload` what an annotator can play, until the
   next call. The first such event makes it read the trace through. Returns false if it is too
   short. */
bool keyed_tasks_translate(struct keyed_tasks *tasks, uint64_t *event, const uint64_t **payload);
void keyed_tasks_free(struct keyed_tasks *tasks);

#endif
