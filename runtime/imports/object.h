/* The modules that the loader has, with or without sleds, and their dynamic tables. */
#ifndef SLED_IMPORTS_OBJECT_H
#define SLED_IMPORTS_OBJECT_H

#include "program/image.h"

struct relocations {
    const ElfW(Rela) * rows;
    size_t count;
};

struct object {
    struct image image;
    const ElfW(Dyn) * dynamic;
    const char *path;
    const char *soname; /* empty if it has none */
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash; /* these may be NULL */
    const uint32_t *hash;
    const ElfW(Half) * versions;
    const ElfW(Verneed) * needed_versions;
    const ElfW(Verdef) * defined_versions;
    struct relocations tables[2];
    uint32_t first; /* the index of the first object of its namespace */
    /* It came with that one, so it is searched before any other, and by all that came with it. */
    bool is_initial;
    bool is_own;    /* Sled's */
    bool is_kernel; /* the vDSO, to which the loader binds nothing */
};

/* In the loader's order. */
struct objects {
    struct object *items;
    uint32_t count;
    uint32_t capacity;
    bool is_audited; /* so another library has a say in what is bound */
};

/* As ordinary code, under the loader's lock, which must be kept until objects_free. False if there
   is no memory. */
bool objects_list(struct objects *objects);
void objects_free(struct objects *objects);

/* As ordinary code: one that cannot be unloaded meanwhile, without its place among the others. */
bool object_find(uintptr_t inside, struct object *object);

/* The one whose code holds the address, or NULL. */
const struct object *objects_find_code(const struct objects *objects, uintptr_t address);

/* Whether `object` names `library` as one that it needs. */
bool object_needs(const struct object *object, const struct object *library);

/* Whether it can never be unloaded. */
static inline bool object_is_permanent(const struct object *object)
{
    return object->is_initial && !object->first;
}

#endif
