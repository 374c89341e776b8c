/* The globs of one option or request, and which of them have matched. Call under LOCK_CONTROL. */
#ifndef SLED_SESSION_GLOB_LIST_H
#define SLED_SESSION_GLOB_LIST_H

#include "common/text/glob_set.h"

/* All zeros is an empty one. */
struct glob_list {
    const char *key;
    const char *globs;         /* NULL if not given */
    struct sled_glob_set *set; /* likewise */
    size_t count;
    size_t size; /* of the set's memory */
};

/* Replaces what the list held. With `ns`, each glob is followed by @ and a time, which goes there.
   False, and the list is empty, if there is no memory. */
bool glob_list_init(struct glob_list *list, const char *key, const char *globs, uint64_t *ns);

/* Likewise, where a glob may be followed by @ and an expression. */
bool glob_list_init_valued(struct glob_list *list, const char *key, const char *globs);

/* A list for a request, valid until the next call; or NULL if there is no memory. */
struct glob_list *glob_list_of(const char *globs);

/* Which glob is the first to match, from 1; or 0. */
static inline size_t glob_list_match(struct glob_list *list,
                                     const struct sled_glob_subject *subject)
{
    return list->count ? sled_glob_set_match(list->set, subject) : 0;
}

#endif
