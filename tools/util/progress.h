/* A line on standard error that tells how far long work has come, only on a terminal. */
#ifndef SLED_TOOLS_PROGRESS_H
#define SLED_TOOLS_PROGRESS_H

#include <stdint.h>

/* Begins a step of the work. One with the name of an earlier step is shown as a further pass. The
   line appears once the steps together have taken long. */
void progress_start(const char *name, uint64_t total);

/* It reads the clock, so call it for a chunk rather than for an event. */
void progress_add(uint64_t done);

/* Takes the line away before a message. It comes back at the next step. */
void progress_clear(void);

/* Call soon after writing to standard output: the line gives way, unless that is a file. */
void progress_yield_to_output(void);
void progress_finish(void);

/* The work is over, so a later step begins other work. */
void progress_forget(void);

#endif
