/* Makes the runtime ready. */
#ifndef SLED_API_INIT_H
#define SLED_API_INIT_H

/* Does its work once. Another library's constructor may run before the runtime's, so every way into
   the runtime calls this first. */
void runtime_init(void);

#endif
