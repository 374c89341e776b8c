/* Makes the runtime ready. */
#ifndef SLED_API_INIT_H
#define SLED_API_INIT_H

/* Does its work once. Another library's constructor may run before the runtime's, so every way into
   the runtime calls this first. */
void runtime_init(void);

/* Makes known the modules that were loaded before the runtime, if that is still to do. */
void runtime_adopt_modules(void);

#endif
