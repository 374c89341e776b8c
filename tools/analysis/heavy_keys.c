/* Misra and Gries's summary, pruned in batches: each pruning takes from every sum as much as the
   heaviest that it may drop, so a key that comes late is not crowded out by those that came first.
 */
#include "analysis/heavy_keys.h"

#include <stdlib.h>
#include <sys/param.h>

/* How many times more keys it holds before a pruning than after. */
#define SLACK 4

static int heaviest_first(const void *left, const void *right, void *measure)
{
    const uint64_t a = ((const struct heavy_key *)left)->measures[*(enum key_measure *)measure];
    const uint64_t b = ((const struct heavy_key *)right)->measures[*(enum key_measure *)measure];

    return (a < b) - (a > b);
}

static void keep_heaviest(struct heavy_keys *keys, enum key_measure measure)
{
    struct heavy_key *all = keys->all.items;

    qsort_r(all, keys->all.count, sizeof *all, heaviest_first, &measure);

    const uint64_t toll = measure == KEY_LONGEST ? 0 : all[keys->most].measures[measure];

    for (size_t i = 0; i < keys->all.count; i++) {
        all[i].is_kept |= i < keys->most;
        all[i].measures[measure] -= MIN(all[i].measures[measure], toll);
    }
}

void heavy_keys_prune(struct heavy_keys *keys)
{
    size_t count = 0;

    if (keys->all.count <= keys->most * KEY_MEASURES)
        return;
    for (enum key_measure measure = 0; measure < KEY_MEASURES; measure++)
        keep_heaviest(keys, measure);
    keymap_free(&keys->by_key);
    keys->by_key = (struct keymap){0};
    for (size_t i = 0; i < keys->all.count; i++) {
        if (!keys->all.items[i].is_kept)
            continue;
        keys->all.items[i].is_kept = false;
        keys->all.items[count++] = keys->all.items[i];
        keymap_put(&keys->by_key, keys->all.items[i].key, (uint32_t)count);
    }
    keys->all.count = count;
}

void heavy_keys_add(struct heavy_keys *keys, uint64_t key, const uint64_t measures[KEY_MEASURES])
{
    uint32_t found = keymap_get(&keys->by_key, key);

    if (!found) {
        if (keys->all.count == keys->most * KEY_MEASURES * SLACK)
            heavy_keys_prune(keys);
        *ARRAY_PUSH(&keys->all) = (struct heavy_key){.key = key};
        keymap_put(&keys->by_key, key, found = (uint32_t)keys->all.count);
    }

    uint64_t *sums = keys->all.items[found - 1].measures;

    sums[KEY_TOTAL] += measures[KEY_TOTAL];
    sums[KEY_CALLS] += measures[KEY_CALLS];
    sums[KEY_LONGEST] = MAX(sums[KEY_LONGEST], measures[KEY_LONGEST]);
}

void heavy_keys_free(struct heavy_keys *keys)
{
    free(keys->all.items);
    keymap_free(&keys->by_key);
}
