/* Picks, in bounded memory, the keys of a stream that have the most time, the most calls, or the
   longest calls. */
#ifndef SLED_TOOLS_HEAVY_KEYS_H
#define SLED_TOOLS_HEAVY_KEYS_H

#include "util/keymap.h"
#include "util/xalloc.h"

#include <stdbool.h>

enum key_measure {
    KEY_TOTAL,
    KEY_CALLS,
    KEY_LONGEST,
    KEY_MEASURES,
};

struct heavy_key {
    uint64_t key;
    uint64_t measures[KEY_MEASURES];
    bool is_kept;
};

/* Zero all but the first field to begin. */
struct heavy_keys {
    size_t most; /* for each measure */
    ARRAY(struct heavy_key) all;
    struct keymap by_key; /* to an index, plus 1 */
};

void heavy_keys_add(struct heavy_keys *keys, uint64_t key, const uint64_t measures[KEY_MEASURES]);

/* Leaves at most `most` keys for each measure. Among them are those with the longest calls, and any
   that has more than one part in `most` of all the time, or of all the calls. */
void heavy_keys_prune(struct heavy_keys *keys);
void heavy_keys_free(struct heavy_keys *keys);

#endif
