/* Chooses functions by the globs of `only` and `skip`. Call under LOCK_CONTROL. */
#ifndef SLED_CORE_SELECT_H
#define SLED_CORE_SELECT_H

#include "core/module.h"
#include "core/options.h"

/* The globs of one option, and which of them have matched. */
struct glob_list {
    const char *key;
    const char *globs; /* NULL if not given */
    bool *matched;
    size_t count;
};

struct selection {
    struct glob_list only;
    struct glob_list skip;
    bool nothing;
    bool saw_nameless;
};

bool selection_init(struct selection *selection, const struct options *options);

bool select_matches(const char *globs, const struct module *module, uint32_t id);

/* Marks the module's chosen functions as wanted, and returns how many there are. */
size_t selection_apply(struct selection *selection, const struct module *module);

/* Passes `report` one line for each glob that has matched nothing. */
void selection_report_unmatched(const struct selection *selection,
                                void (*report)(const char *line));

#endif
