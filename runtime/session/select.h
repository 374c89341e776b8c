/* Chooses functions by the globs in the options. Call under LOCK_CONTROL. */
#ifndef SLED_SESSION_SELECT_H
#define SLED_SESSION_SELECT_H

#include "program/module.h"
#include "session/glob_list.h"
#include "session/options.h"
#include "common/text/text.h"

struct selection {
    struct glob_list only;
    struct glob_list skip;
    struct glob_list under;
    struct glob_list args;
    struct glob_list values;
    struct glob_list follow;
    struct glob_list slow;
    struct glob_list stuck;
    struct glob_list idle;
    struct glob_list keep;
    uint64_t slow_ns[OPTIONS_MAX_SLOW];
    uint64_t stuck_ns[OPTIONS_MAX_SLOW];
    /* By function, in pages as in the function table: which item of `stuck` it matches, from 1. A
       page is made for the first match, and never freed. */
    uint8_t *stuck_items[SLED_COUNT(function_pages)];
    bool nothing;
    bool saw_nameless;
};

bool selection_init(struct selection *selection, const struct options *options);

/* From 1; or 0. It needs no lock, and takes any id that fits an event. */
static inline unsigned selection_stuck_item(const struct selection *selection, uint32_t id)
{
    const uint8_t *page =
        __atomic_load_n(&selection->stuck_items[id / FUNCTIONS_PER_PAGE], __ATOMIC_ACQUIRE);

    return page ? page[id % FUNCTIONS_PER_PAGE] : 0;
}

bool select_matches(struct glob_list *list, const struct module *module, uint32_t id);

/* Whether it matches any of the module's functions. All are tried, so each glob is heard of. */
bool select_matches_module(struct glob_list *list, const struct module *module);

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

/* As the first of those, for `values` and `follow` alone. */
void selection_report_unmatched_values(const struct selection *selection,
                                       void (*report)(const char *line));

/* Likewise for `stuck`. */
void selection_report_unmatched_stuck(const struct selection *selection,
                                      void (*report)(const char *line));

#endif
