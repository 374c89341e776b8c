/* A hash table from 64-bit keys to 32-bit values other than 0. A zeroed one is empty. */
#ifndef SLED_TOOLS_KEYMAP_H
#define SLED_TOOLS_KEYMAP_H

#include <stddef.h>
#include <stdint.h>

struct keymap {
    struct keymap_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
};

/* Returns 0 if the key is absent. */
uint32_t keymap_get(const struct keymap *map, uint64_t key);
void keymap_put(struct keymap *map, uint64_t key, uint32_t value);
void keymap_remove(struct keymap *map, uint64_t key);
void keymap_free(struct keymap *map);

static inline uint64_t keymap_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Folds bytes into a key. Different bytes can give the same key, so compare what it finds. */
uint64_t keymap_digest(uint64_t key, const void *bytes, size_t size);

#endif
