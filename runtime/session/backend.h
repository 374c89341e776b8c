/* The interface of a backend: what a session does with the calls that it sees. Only lifecycle/,
   which chooses one, and a backend's own folder may name a backend. All other code goes through
   this table, or asks what the backend can do. */
#ifndef SLED_SESSION_BACKEND_H
#define SLED_SESSION_BACKEND_H

#include "arch/sleds.h"
#include "program/module.h"
#include "session/options.h"

#include <limits.h>

struct method;
struct thread_part;

enum backend_capability {
    BACKEND_WRITES_TRACE = 1 << 0,  /* which takes annotations too */
    BACKEND_CALLS_PROGRAM = 1 << 1, /* through the function given to sled_set_handler */
};

struct backend_status {
    const char *name; /* the backend's, unless it has a more exact one */
    char path[PATH_MAX];
    bool takes_snapshots;
    unsigned snapshots;
};

/* Only `start`, `prepare`, `forked` and `process_exits` are required. A function that fails has
   said why. */
struct backend {
    const char *name;                      /* as `sledctl status` shows it */
    unsigned capabilities;                 /* enum backend_capability */
    const struct thread_part *thread_part; /* what it keeps for each thread: see thread.h */

    /* As ordinary code, once, as the runtime is loaded. */
    void (*init)(void);

    /* The following run in a job, under LOCK_CONTROL. */

    /* `options` stay valid until the next session starts. Returns NULL on failure. */
    const struct trampolines *(*start)(const struct options *options);
    /* Before the module's wanted functions are patched. */
    bool (*prepare)(struct module *module);
    /* In a forked child, before its first event. False if the child is not to be traced. */
    bool (*forked)(const struct options *options);
    /* Passes on what will be missing from the trace; false if that has ended. */
    bool (*note)(const char *line);
    /* Before a change to what is patched. */
    bool (*changes)(struct module *module, bool by_budget);
    /* Marks as wanted the exits that open calls still need. Calls outlive their session, so this is
       also asked after it has ended. */
    void (*keep_exits)(void);
    /* Generated code has come or changed, or has gone. False if the trace has ended. */
    bool (*jit_load)(struct method *method);
    bool (*jit_unload)(const struct method *method);
    void (*status)(struct backend_status *status);
    /* Marks the trace as cut short. */
    void (*out_of_memory)(void);
    /* After a stop on request, once no thread is inside the session any more. */
    void (*stop)(void);
    /* Likewise, but after a failure too: gives back all that it held. Any thread may run it, even
       one with no thread-local storage. */
    void (*release)(void);

    /* In a job, under LOCK_SESSION only: once a session has patched, and before a stop on request
       unpatches. */
    void (*started)(void);
    void (*stopping)(void);

    /* The following run as ordinary code, with signals unblocked, on the thread concerned. */

    /* Saves the latest calls at `path`, or if that is NULL, where the options say; and unless
       `saved_path` is NULL, tells where. Returns 0 or an error number: ENOTSUP, with no message, if
       this session takes no snapshots. */
    int (*snapshot)(const char *path, char *saved_path);
    void (*thread_ends)(void);
    void (*process_exits)(void);
};

#endif
