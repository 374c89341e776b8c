/* The wrappers that `waits` puts in place of libc's blocking functions. */
#ifndef SLED_BLOCKING_BLOCKING_H
#define SLED_BLOCKING_BLOCKING_H

/* As ordinary code, once a session has started and before imports_start, to which it offers them.
 */
void blocking_start(void);

#endif
