/* Every function that has sleds, by its id in this process. */
#ifndef SLED_CORE_FUNCTION_H
#define SLED_CORE_FUNCTION_H

#include "format/event.h"
#include "format/map.h"

enum function_state {
    FUNCTION_ENTRY_WANTED = 1 << 0,
    FUNCTION_EXITS_WANTED = 1 << 1,
    FUNCTION_ENTRY_PATCHED = 1 << 2,
    FUNCTION_EXITS_PATCHED = 1 << 3,
    FUNCTION_DESCRIBED = 1 << 4, /* the present trace has its name */
    FUNCTION_ALLOCATOR = 1 << 5, /* the program's own malloc, or one of its kin */
    FUNCTION_WANTED = FUNCTION_ENTRY_WANTED | FUNCTION_EXITS_WANTED,
    FUNCTION_PATCHED = FUNCTION_ENTRY_PATCHED | FUNCTION_EXITS_PATCHED,
};

struct itt_string_handle;

/* Never freed or moved, so any thread may read it. */
struct function {
    const struct sled_record *record; /* unreadable once its module is unloaded */
    uintptr_t address;
    uint32_t code_size;
    uint32_t state; /* enum function_state, changed under LOCK_CONTROL */
    struct itt_string_handle *handle;
};

enum {
    FUNCTIONS_PER_PAGE = 1 << 14,
};

extern struct function *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE];

/* Returns the first of `count` new ids, or 0 if ids or memory have run out. */
uint32_t function_reserve(size_t count);

static inline struct function *function_by_id(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE][id % FUNCTIONS_PER_PAGE];
}

static inline struct sled_function function_decode(const struct function *function)
{
    struct sled_function decoded;

    sled_record_decode(function->record, (uintptr_t)function->record, &decoded);
    return decoded;
}

/* Writes the demangled name into `name`. False if it is not mangled, or does not fit. Needs about
   200K of stack for the longest names, and may change vector registers. */
bool function_demangle(const char *linker_name, char *name, size_t size);

#endif
