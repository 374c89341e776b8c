/* Entries are linked from the bottom level up, and unlinked from the top down. */
#include "os/ordered_set.h"

#include <stdbool.h>

static bool is_below(const struct ordered_entry *entry, uint64_t key, uint32_t tie)
{
    return entry && (entry->key < key || (entry->key == key && entry->tie < tie));
}

static void find(struct ordered_set *set, uint64_t key, uint32_t tie,
                 struct ordered_entry *before[ORDERED_LEVELS])
{
    struct ordered_entry *at = &set->head;

    for (int level = ORDERED_LEVELS - 1; level >= 0; level--) {
        while (is_below(at->next[level], key, tie))
            at = at->next[level];
        before[level] = at;
    }
}

static int height_of(const struct ordered_entry *entry)
{
    uint64_t hash = entry->tie * 0x9e3779b97f4a7c15U;

    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return 1 + __builtin_clzll(hash | (uint64_t)1 << (65 - 2 * ORDERED_LEVELS)) / 2;
}

void ordered_set_add(struct ordered_set *set, struct ordered_entry *entry)
{
    struct ordered_entry *before[ORDERED_LEVELS];

    find(set, entry->key, entry->tie, before);
    for (int level = 0; level < height_of(entry); level++) {
        entry->next[level] = before[level]->next[level];
        __atomic_store_n(&before[level]->next[level], entry, __ATOMIC_RELEASE);
    }
}

void ordered_set_remove(struct ordered_set *set, const struct ordered_entry *entry)
{
    struct ordered_entry *before[ORDERED_LEVELS];

    find(set, entry->key, entry->tie, before);
    for (int level = ORDERED_LEVELS - 1; level >= 0; level--)
        if (before[level]->next[level] == entry)
            __atomic_store_n(&before[level]->next[level], entry->next[level], __ATOMIC_RELEASE);
}

struct ordered_entry *ordered_set_seek(struct ordered_set *set, uint64_t key, uint32_t tie)
{
    struct ordered_entry *before[ORDERED_LEVELS];

    find(set, key, tie, before);
    return before[0]->next[0];
}
