/* Work on another process's threads is done by a child in a session of its own, which heeds no
   signal. So Ctrl-C, or a kill of the tool or its group, cannot leave a thread half steered. */
#ifndef SLED_TOOLS_LIVE_SHIELD_H
#define SLED_TOOLS_LIVE_SHIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs `work` in such a child, on a copy of the `size` bytes at `state`, and then copies those
   back. False if the child did not finish. */
bool shield_run(void (*work)(void *state), void *state, size_t size);

/* In the child: whether the tool has gone, so that nothing new should be begun. */
bool shield_is_abandoned(void);

/* In the child: a thread is held for as long as this waits for a processor, so meanwhile it goes
   first. Only root is granted that. */
void shield_hurry(bool hurries);

/* In the child: sleeps until a traced thread has news, or until `deadline` unless that is 0. */
void shield_await_child(uint64_t deadline);

#endif
