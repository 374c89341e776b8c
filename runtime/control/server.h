/* control=1: the thread that answers sledctl. */
#ifndef SLED_CONTROL_SERVER_H
#define SLED_CONTROL_SERVER_H

#include <stdbool.h>

/* As ordinary code. The first call starts it for the life of the process, or says why it cannot. */
void control_serve(bool in_forked_children);

/* False on the server under ThreadSanitizer, whose malloc fails on a thread that it does not know.
 */
bool control_may_allocate(void);

#endif
