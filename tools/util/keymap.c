/* The hash table of keymap.h, with linear probing. */
#include "util/keymap.h"

#include "util/xalloc.h"

#include <stdlib.h>

struct keymap_slot {
    uint64_t key;
    uint32_t value;
};

static uint64_t mix(uint64_t key)
{
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 32;
}

static size_t home_of(const struct keymap *map, uint64_t key)
{
    return mix(mix(key)) & (map->capacity - 1);
}

/* The slot that holds the key, or else the empty one where it would go. */
static struct keymap_slot *find(const struct keymap *map, uint64_t key)
{
    size_t i = home_of(map, key);

    while (map->slots[i].value && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static void enlarge(struct keymap *map)
{
    const struct keymap old = *map;

    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = xalloc_zeroed(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *find(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t keymap_get(const struct keymap *map, uint64_t key)
{
    return map->count ? find(map, key)->value : 0;
}

void keymap_put(struct keymap *map, uint64_t key, uint32_t value)
{
    if (map->count * 2 >= map->capacity)
        enlarge(map);

    struct keymap_slot *slot = find(map, key);

    map->count += !slot->value;
    *slot = (struct keymap_slot){key, value};
}

void keymap_remove(struct keymap *map, uint64_t key)
{
    if (!keymap_get(map, key))
        return;

    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(find(map, key) - map->slots);

    /* Keys that probed past the hole move back into it, or they would not be found. */
    for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

void keymap_free(struct keymap *map)
{
    free(map->slots);
    *map = (struct keymap){0};
}

uint64_t keymap_digest(uint64_t key, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;

    key = mix(key + size);
    for (size_t i = 0; i < size; i++)
        key = (key ^ byte[i]) * 0x100000001b3U;
    return key;
}
