/* Starting the runtime and its sessions. Call as ordinary code, with no lock held. */
#ifndef SLED_LIFECYCLE_LIFECYCLE_H
#define SLED_LIFECYCLE_LIFECYCLE_H

#include "session/session.h"

/* Does its work once: every way into the runtime calls it first. */
void lifecycle_initialise(void);

/* Starts a session from option text. Returns 0, or an error number after a message. */
int lifecycle_start(const char *text);

/* The same, for options that are already made. */
int lifecycle_start_backend(const struct backend *backend, const struct options *options);

/* For Sled's collector, as a client arrives. Unless SLED_OPTIONS has decided otherwise, or the
   program has stopped tracing, this starts a trace that patches nothing. */
void lifecycle_for_collector(void);

#endif
