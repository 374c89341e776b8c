/* One stretch of tracing: its options, its mode, and the modules that it has patched. Unless said
   otherwise, call with signals blocked and no lock held. */
#ifndef SLED_CORE_SESSION_H
#define SLED_CORE_SESSION_H

#include "arch/code.h"
#include "core/select.h"

/* What a mode does with sleds. The first four run under LOCK_CONTROL, and when they fail they have
   said why. */
struct handler {
    /* Returns NULL on failure. */
    const struct trampolines *(*start)(const struct options *options);
    /* Before the module's wanted functions are patched. */
    bool (*prepare)(struct module *module);
    /* In a forked child, before its first event. */
    bool (*forked)(const struct options *options);
    /* Passes on what will be missing from the trace; false if that has ended. May be NULL. */
    bool (*note)(const char *line);
    /* These two run as ordinary code, with signals unblocked, on the thread concerned. */
    void (*thread_ends)(void);
    void (*process_exits)(void);
    /* Marks the trace as cut short. May be NULL. */
    void (*out_of_memory)(void);
};

struct session {
    const struct handler *handler; /* NULL unless tracing */
    const struct trampolines *trampolines;
    uint32_t serial;
    struct options options;
    struct selection selection;
};

extern struct session session;

static inline const struct handler *session_handler(void)
{
    return __atomic_load_n(&session.handler, __ATOMIC_ACQUIRE);
}

bool session_start(const struct handler *handler, const struct options *options);

/* Unpatches everything, after a failure that has been reported. */
void session_halt(void);
void session_out_of_memory(void);

/* Ends the session but leaves the code alone, for a process that is exiting. */
void session_silence(void);

/* In a forked child, carries the session on or ends it. Otherwise does nothing. */
void session_notice_fork(void);

void session_add_module(const struct sled_module_descriptor *descriptor, const struct image *image);
void session_remove_module(const struct sled_module_descriptor *descriptor);

/* Says which globs have matched nothing. */
void session_report_unmatched(void);

#endif
