/* A hash table of names. */
#include "base/names.h"

#include "base/memory.h"
#include "base/process.h"

#include <string.h>

struct table {
    size_t size;
    size_t count;
    struct name *buckets[];
};

static struct table *table;

static uint32_t hash_of(const char *text)
{
    uint32_t hash = 2166136261U;

    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 16777619U;
    return hash;
}

static size_t table_bytes(size_t size)
{
    return sizeof(struct table) + size * sizeof(struct name *);
}

static void insert(struct table *into, struct name *name)
{
    struct name **bucket = &into->buckets[name->hash % into->size];

    name->next = *bucket;
    *bucket = name;
    into->count++;
}

/* If this fails, the chains only get longer. */
static void grow(void)
{
    struct table *old = table;
    const size_t size = old ? old->size * 4 + 1 : 255;
    struct table *larger = memory_allocate(table_bytes(size));

    if (!larger)
        return;
    larger->size = size;
    for (size_t i = 0; old && i < old->size; i++) {
        for (struct name *name = old->buckets[i], *next; name; name = next) {
            next = name->next;
            insert(larger, name);
        }
    }
    table = larger;
    if (old)
        memory_free(old, table_bytes(old->size));
}

static struct name *find_or_add(const char *text)
{
    const uint32_t hash = hash_of(text);
    const size_t size = strlen(text) + 1;
    struct name *name = table->buckets[hash % table->size];

    for (; name; name = name->next)
        if (name->hash == hash && strcmp(name->text, text) == 0)
            return name;
    name = memory_allocate(sizeof *name + size);
    if (name) {
        name->hash = hash;
        memcpy(name->text, text, size);
        insert(table, name);
    }
    return name;
}

struct name *name_intern(const char *text)
{
    lock(LOCK_NAMES);
    if (!table || table->count >= table->size)
        grow();

    struct name *name = table ? find_or_add(text) : NULL;

    unlock(LOCK_NAMES);
    return name;
}
