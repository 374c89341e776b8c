/* Searches the modules' hash tables. */
#include "imports/symbols.h"

#include "arch/linkage.h"

#include <string.h>

enum {
    VERSION_HIDDEN = 0x8000,
    /* After those that stand for no version. A reference with none binds to this, the oldest. */
    FIRST_VERSION = 2,
};

struct query {
    const char *name;
    const char *version; /* or NULL */
    bool wants_default;
    bool wants_undefined;
};

struct definition {
    const struct object *object;
    const ElfW(Sym) * symbol;
};

static const void *past(const void *entry, size_t offset)
{
    return offset ? (const char *)entry + offset : NULL;
}

/* NULL if the symbol has none. */
static const char *version_of(const struct object *object, uint32_t index)
{
    const unsigned number = object->versions ? object->versions[index] & (VERSION_HIDDEN - 1) : 0;

    if (number < FIRST_VERSION)
        return NULL;
    for (const ElfW(Verdef) *own = object->defined_versions; own; own = past(own, own->vd_next))
        if (own->vd_ndx == number && own->vd_aux)
            return object->strings + ((const ElfW(Verdaux) *)past(own, own->vd_aux))->vda_name;
    for (const ElfW(Verneed) *file = object->needed_versions; file;
         file = past(file, file->vn_next))
        for (const ElfW(Vernaux) *need = past(file, file->vn_aux); need;
             need = past(need, need->vna_next))
            if ((need->vna_other & (VERSION_HIDDEN - 1)) == number)
                return object->strings + need->vna_name;
    return NULL;
}

/* 0 if the symbol does not answer the query; of two that do, the higher wins. */
static int rank(const struct object *object, uint32_t index, const struct query *query)
{
    const ElfW(Sym) *symbol = &object->symbols[index];

    if (!symbol->st_value || (symbol->st_shndx == SHN_UNDEF) != query->wants_undefined ||
        ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        strcmp(object->strings + symbol->st_name, query->name) != 0)
        return 0;

    const unsigned number = object->versions ? object->versions[index] : 0;
    const char *version = version_of(object, index);

    if (query->version && version)
        return strcmp(query->version, version) == 0;
    if (!query->version && !query->wants_default &&
        (number & (VERSION_HIDDEN - 1)) <= FIRST_VERSION)
        return 2;
    return !(number & VERSION_HIDDEN);
}

static void keep_better(const struct object *object, uint32_t index, const struct query *query,
                        uint32_t *best)
{
    if (rank(object, index, query) > rank(object, *best, query))
        *best = index;
}

static uint32_t search_gnu_hash(const struct object *object, const struct query *query)
{
    const uint32_t *const head = object->gnu_hash;
    const uint32_t *const buckets = head + 4 + head[2] * (sizeof(uintptr_t) / sizeof *head);
    const uint32_t *const chains = buckets + head[0];
    uint32_t hash = 5381, best = 0;

    for (const char *at = query->name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t index = head[0] ? buckets[hash % head[0]] : 0; index; index++) {
        if ((chains[index - head[1]] | 1) == (hash | 1))
            keep_better(object, index, query, &best);
        if (chains[index - head[1]] & 1)
            break;
    }
    return best;
}

static uint32_t search_hash(const struct object *object, const struct query *query)
{
    const uint32_t count = object->hash[0], *const buckets = object->hash + 2;
    uint32_t hash = 0, best = 0;

    for (const char *at = query->name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    for (uint32_t index = count ? buckets[hash % count] : 0; index; index = buckets[count + index])
        keep_better(object, index, query, &best);
    return best;
}

static const ElfW(Sym) * search(const struct object *object, const struct query *query)
{
    const uint32_t index = object->is_kernel  ? 0
                           : object->gnu_hash ? search_gnu_hash(object, query)
                           : object->hash     ? search_hash(object, query)
                                              : 0;

    return index ? &object->symbols[index] : NULL;
}

/* From the object at `from` to the end of the namespace that begins at `first`. */
static struct definition search_from(const struct objects *objects, uint32_t first, uint32_t from,
                                     const struct query *query)
{
    for (uint32_t i = from; i < objects->count && objects->items[i].first == first; i++) {
        const ElfW(Sym) *symbol = search(&objects->items[i], query);

        if (symbol)
            return (struct definition){&objects->items[i], symbol};
    }
    return (struct definition){0};
}

static uintptr_t address_of(struct definition found)
{
    const uintptr_t address = found.object->image.bias + found.symbol->st_value;

    return ELF64_ST_TYPE(found.symbol->st_info) == STT_GNU_IFUNC ? linkage_resolve(address)
                                                                 : address;
}

static struct query query_for(const struct object *object, uint32_t index)
{
    return (struct query){.name = object->strings + object->symbols[index].st_name,
                          .version = version_of(object, index)};
}

uintptr_t symbols_find_default(const struct objects *objects, const char *name)
{
    const struct definition found =
        search_from(objects, 0, 0, &(const struct query){.name = name, .wants_default = true});

    return found.object && found.object->is_initial ? address_of(found) : 0;
}

uintptr_t symbols_predict(const struct objects *objects, const struct object *object,
                          uint32_t index)
{
    const struct query query = query_for(object, index);
    const struct definition found = search_from(objects, object->first, object->first, &query);

    if (!found.object || objects->is_audited)
        return 0;
    if (object->is_initial && found.object->is_initial)
        return address_of(found);

    /* To bind to any other, the loader would also keep that from being unloaded. */
    const bool lasts =
        found.object->is_initial || found.object == object || object_needs(object, found.object);
    const uint32_t next = (uint32_t)(found.object - objects->items) + 1;

    return lasts && !search_from(objects, object->first, next, &query).object ? address_of(found)
                                                                              : 0;
}

const struct object *symbols_find_definer(const struct objects *objects,
                                          const struct object *object, uint32_t index)
{
    const struct query query = query_for(object, index);

    return search_from(objects, object->first, object->first, &query).object;
}

bool symbols_is_stand_in(const struct object *object, const char *name, uintptr_t address)
{
    const ElfW(Sym) *symbol =
        search(object, &(const struct query){.name = name, .wants_undefined = true});

    return symbol && object->image.bias + symbol->st_value == address;
}
