/* An open-addressed table of names. Readers take no lock, so outgrown tables are never freed. */
#include "program/names.h"

#include "os/memory.h"
#include "os/lock.h"
#include "os/signals.h"

#include <string.h>

enum {
    FIRST_SIZE = 256,
};

struct table {
    size_t mask;
    size_t count;
    struct name *slots[];
};

static struct table *table;

static uint32_t hash_of(const char *text, size_t length)
{
    uint32_t hash = 2166136261U;

    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)text[i]) * 16777619U;
    return hash ^ hash >> 15;
}

static struct name *find(const char *text, size_t length, uint32_t hash)
{
    const struct table *known = __atomic_load_n(&table, __ATOMIC_ACQUIRE);

    for (size_t at = hash; known; at++) {
        struct name *name = __atomic_load_n(&known->slots[at & known->mask], __ATOMIC_ACQUIRE);

        if (!name ||
            (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0))
            return name;
    }
    return NULL;
}

static void insert(struct table *into, struct name *name)
{
    size_t at = name->hash;

    while (into->slots[at & into->mask])
        at++;
    into->count++;
    __atomic_store_n(&into->slots[at & into->mask], name, __ATOMIC_RELEASE);
}

static bool make_room(void)
{
    if (table && table->count < table->mask / 2)
        return true;

    const size_t size = table ? 4 * (table->mask + 1) : FIRST_SIZE;
    struct table *larger = memory_allocate(sizeof *larger + size * sizeof(struct name *));

    if (!larger)
        return false;
    larger->mask = size - 1;
    for (size_t i = 0; table && i <= table->mask; i++)
        if (table->slots[i])
            insert(larger, table->slots[i]);
    __atomic_store_n(&table, larger, __ATOMIC_RELEASE);
    return true;
}

static struct name *add(const char *text, size_t length, uint32_t hash)
{
    struct name *name =
        length < UINT32_MAX && make_room() ? memory_allocate(sizeof *name + length + 1) : NULL;

    if (name) {
        name->hash = hash;
        name->length = (uint32_t)length;
        memcpy(name->text, text, length);
        insert(table, name);
    }
    return name;
}

struct name *name_intern(const char *text, size_t length)
{
    const uint32_t hash = hash_of(text, length);
    struct name *name = find(text, length, hash);

    if (name)
        return name;

    const signal_mask mask = signals_block();

    lock(LOCK_NAMES);
    name = find(text, length, hash);
    if (!name)
        name = add(text, length, hash);
    unlock(LOCK_NAMES);
    signals_restore(mask);
    return name;
}
