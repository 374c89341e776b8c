/* An ordered set. It is a skip list, since that is whole after every store: a fork can copy it
   while another thread is changing it. */
#ifndef SLED_JIT_INDEX_H
#define SLED_JIT_INDEX_H

#include <stdint.h>

enum {
    INDEX_LEVELS = 11, /* each has a quarter of the entries of the one below */
};

/* The pair is unique in its index, and so is `tie` alone. */
struct index_entry {
    uint64_t key;
    uint32_t tie;
    struct index_entry *next[INDEX_LEVELS];
};

struct index {
    struct index_entry head;
};

void index_add(struct index *index, struct index_entry *entry);

/* Does nothing if the entry is not there. */
void index_remove(struct index *index, const struct index_entry *entry);

/* The first entry that is not below the pair, or NULL. */
struct index_entry *index_seek(struct index *index, uint64_t key, uint32_t tie);

#endif
