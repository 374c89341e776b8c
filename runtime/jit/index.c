/* Entries are linked from the bottom level up, and unlinked from the top down. */
#include "jit/index.h"

#include <stdbool.h>

static bool is_below(const struct index_entry *entry, uint64_t key, uint32_t tie)
{
    return entry && (entry->key < key || (entry->key == key && entry->tie < tie));
}

static void find(struct index *index, uint64_t key, uint32_t tie,
                 struct index_entry *before[INDEX_LEVELS])
{
    struct index_entry *at = &index->head;

    for (int level = INDEX_LEVELS - 1; level >= 0; level--) {
        while (is_below(at->next[level], key, tie))
            at = at->next[level];
        before[level] = at;
    }
}

static int height_of(const struct index_entry *entry)
{
    uint64_t hash = entry->tie * 0x9e3779b97f4a7c15U;

    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return 1 + __builtin_clzll(hash | (uint64_t)1 << (65 - 2 * INDEX_LEVELS)) / 2;
}

void index_add(struct index *index, struct index_entry *entry)
{
    struct index_entry *before[INDEX_LEVELS];

    find(index, entry->key, entry->tie, before);
    for (int level = 0; level < height_of(entry); level++) {
        entry->next[level] = before[level]->next[level];
        __atomic_store_n(&before[level]->next[level], entry, __ATOMIC_RELEASE);
    }
}

void index_remove(struct index *index, const struct index_entry *entry)
{
    struct index_entry *before[INDEX_LEVELS];

    find(index, entry->key, entry->tie, before);
    for (int level = INDEX_LEVELS - 1; level >= 0; level--)
        if (before[level]->next[level] == entry)
            __atomic_store_n(&before[level]->next[level], entry->next[level], __ATOMIC_RELEASE);
}

struct index_entry *index_seek(struct index *index, uint64_t key, uint32_t tie)
{
    struct index_entry *before[INDEX_LEVELS];

    find(index, key, tie, before);
    return before[0]->next[0];
}
