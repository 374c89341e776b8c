/* Chooses functions by the globs in the options. Call under LOCK_CONTROL. */
#ifndef SLED_SESSION_SELECT_H
#define SLED_SESSION_SELECT_H

#include "program/module.h"
#include "session/options.h"
#include "common/text/glob.h"
#include "common/text/text.h"

/* The globs of one option, and which of them have matched. */
struct glob_list {
    const char *key;
    const char *globs; /* NULL if not given */
    bool timed;        /* each is followed by @ and a time */
    bool *matched;
    size_t count;
};

struct selection {
    struct glob_list only;
    struct glob_list skip;
    struct glob_list under;
    struct glob_list args;
    struct glob_list slow;
    uint64_t slow_ns[OPTIONS_MAX_SLOW];
    bool nothing;
    bool saw_nameless;
};

bool selection_init(struct selection *selection, const struct options *options);

bool select_matches(const char *globs, const struct module *module, uint32_t id);

/* Marks the module's chosen functions as wanted, gives them their roles, and returns how many there
 * are. */
size_t selection_apply(struct selection *selection, const struct module *module);

/* Adds what follows "matched no function": the nearest name, if one is near, and the usual cause.
   This and the two below demangle every name, so call them from a job. */
void select_explain_unmatched(struct sled_glob glob, struct text *text);

/* Pass `report` one line for each glob that has matched nothing: while the session goes on, and at
   its end. */
void selection_report_unmatched_so_far(const struct selection *selection,
                                       void (*report)(const char *line));
void selection_report_unmatched(const struct selection *selection,
                                void (*report)(const char *line));

#endif
