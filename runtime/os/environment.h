/* Environment variables. The program may change them at any time, so a thread of the runtime's own
   must not touch them: it reads a copy. */
#ifndef SLED_OS_ENVIRONMENT_H
#define SLED_OS_ENVIRONMENT_H

#include <stdbool.h>

/* As secure_getenv. */
const char *environment_get(const char *name);

/* On a thread of the program's, with signals blocked: makes the copy. */
void environment_copy(void);

/* On the runtime's own thread, as it starts and as it ends. */
void environment_use_copy(bool use);
bool environment_uses_copy(void);

#endif
