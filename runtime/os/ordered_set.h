/* An ordered set. It is a skip list, since that is whole after every store: a fork can copy it
   while another thread is changing it. */
#ifndef SLED_OS_ORDERED_SET_H
#define SLED_OS_ORDERED_SET_H

#include <stdint.h>

enum {
    ORDERED_LEVELS = 11, /* each has a quarter of the entries of the one below */
};

/* The pair is unique in its set, and so is `tie` alone. */
struct ordered_entry {
    uint64_t key;
    uint32_t tie;
    struct ordered_entry *next[ORDERED_LEVELS];
};

struct ordered_set {
    struct ordered_entry head;
};

void ordered_set_add(struct ordered_set *set, struct ordered_entry *entry);

/* Does nothing if the entry is not there. */
void ordered_set_remove(struct ordered_set *set, const struct ordered_entry *entry);

/* The first entry that is not below the pair, or NULL. */
struct ordered_entry *ordered_set_seek(struct ordered_set *set, uint64_t key, uint32_t tie);

static inline struct ordered_entry *ordered_next(const struct ordered_entry *entry)
{
    return entry->next[0];
}

#endif
