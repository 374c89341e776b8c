/* A line on standard error that tells how far long work has come, only on a terminal. */
#ifndef SLED_TOOLS_PROGRESS_H
#define SLED_TOOLS_PROGRESS_H

#include <stdint.h>

void progress_start(uint64_t total_bytes);

/* It reads the clock, so call it for a chunk rather than for an event. */
void progress_add(uint64_t bytes);

/* Takes the line away before a message. It comes back at the next step. */
void progress_clear(void);

/* Call soon after writing to standard output: the line gives way, unless that is a file. */
void progress_yield_to_output(void);
void progress_finish(void);

#endif
