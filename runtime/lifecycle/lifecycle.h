/* Starting and stopping sessions: what the program's calls and sledctl's commands have in common.
   Call as ordinary code, with no lock held. A result of type int is 0 or an error number. */
#ifndef SLED_LIFECYCLE_LIFECYCLE_H
#define SLED_LIFECYCLE_LIFECYCLE_H

#include "session/options.h"

/* What control=1 starts. It is passed in since its commands call this layer. */
struct lifecycle_server {
    void (*serve)(bool in_forked_children);
    bool (*may_allocate)(void); /* whether the calling thread can use malloc */
};

/* Once, before all else here. It obeys SLED_OPTIONS. */
void lifecycle_init(const struct lifecycle_server *given);
void lifecycle_process_exits(void);

/* One copy of the runtime traces a process. Any other, which dlmopen has loaded, only passes its
   modules on. */
bool lifecycle_is_secondary(void);

/* Whether SLED_OPTIONS says anything. */
bool lifecycle_has_options(void);

/* Starts a session from option text. On failure it has said why. */
int lifecycle_start(const char *text);
int lifecycle_stop(void);

/* Ends any session that calls a handler of the program's, and unless the function is NULL, starts
   one that calls this. */
int lifecycle_set_handler(struct callback handler);

/* As `snapshot` in struct backend. */
int lifecycle_snapshot(const char *path, char *saved_path);

/* For Sled's collector, as a client arrives. Unless SLED_OPTIONS has decided otherwise, or the
   program has stopped tracing, this starts a trace that patches nothing. */
void lifecycle_for_collector(void);

#endif
