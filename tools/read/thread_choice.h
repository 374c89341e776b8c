/* Chooses threads by a list of tids and globs of names. */
#ifndef SLED_TOOLS_THREAD_CHOICE_H
#define SLED_TOOLS_THREAD_CHOICE_H

#include "read/model.h"

/* Zero all but `list` to begin. */
struct thread_choice {
    const char *list; /* NULL for all threads */
    const struct trace_thread *latest;
    bool has_latest;
};

bool thread_choice_has(struct thread_choice *choice, const struct trace_thread *thread);

/* Warns of each item that matches no thread, and ends the tool if none matches. */
void thread_choice_check(const char *list, const struct trace *traces, size_t count);

#endif
